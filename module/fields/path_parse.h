/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_PATH_PARSE_H
#define _SWGUARD_FIELDS_PATH_PARSE_H

#include "fields/operand.h"

/* Parse a FETCH. */
const char *swguard_path_parse(struct swguard_draft *draft, struct swguard_operand *operand);

/* Parse any ->NAME, .NAME and [N] that follow an operand. */
const char *swguard_path_parse_members(struct swguard_draft *draft,
				       struct swguard_operand *operand);

/* Whether the text begins with one of those; and with +OFF( or the like. */
bool swguard_path_begins_member(const char *text);
bool swguard_path_begins_offset(const char *text);

#endif /* _SWGUARD_FIELDS_PATH_PARSE_H */
