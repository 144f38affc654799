/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_TYPED_H
#define _SWGUARD_FIELDS_TYPED_H

#include <swguard/field.h>

#include "core/hit.h"
#include "fields/fields.h"

struct swguard_fields *swguard_typed_describe(const struct swguard_field *members,
					      size_t nr_members, const char **cause);
void swguard_typed_fetch(struct swguard_hit *hit);

#endif /* _SWGUARD_FIELDS_TYPED_H */
