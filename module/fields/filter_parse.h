/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_FILTER_PARSE_H
#define _SWGUARD_FIELDS_FILTER_PARSE_H

#include "fields/fields.h"

/*
 * Parse the text after "if" into fields->comparisons. The fields have been parsed already. After an
 * error, *text points at the word that is wrong.
 */
int swguard_filter_parse(struct swguard_fields *fields, const char **text, const char **cause);

#endif /* _SWGUARD_FIELDS_FILTER_PARSE_H */
