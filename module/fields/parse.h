/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_PARSE_H
#define _SWGUARD_FIELDS_PARSE_H

#include "fields/draft.h"

bool swguard_fields_at_filter(const char *text);
bool swguard_fields_at_within(const char *text);
const char *swguard_fields_find_within(const char *text);
const char *swguard_fields_skip_within(const char *text);
void swguard_fields_tidy(char *text);
struct swguard_draft *swguard_fields_parse(const struct swguard_scope *scope, const char **wrong,
					   const char **cause);

#endif /* _SWGUARD_FIELDS_PARSE_H */
