/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_FILTER_PARSE_H
#define _SWGUARD_FIELDS_FILTER_PARSE_H

#include "fields/draft.h"

/* Parse the text after "if" into the draft's comparisons. The fields have been parsed already. */
const char *swguard_filter_parse(struct swguard_draft *draft);

#endif /* _SWGUARD_FIELDS_FILTER_PARSE_H */
