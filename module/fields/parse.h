/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_PARSE_H
#define _SWGUARD_FIELDS_PARSE_H

#include "core/kind.h"
#include "core/target.h"
#include "fields/fields.h"

const char *swguard_fields_add_name(struct swguard_fields *fields, const char *name);
bool swguard_fields_at_filter(const char *text);
int swguard_fields_parse(struct swguard_fields *fields, const char **at,
			 const struct swguard_kind *kind, struct swguard_target *target,
			 const char **cause);

#endif /* _SWGUARD_FIELDS_PARSE_H */
