/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_BASE_PARSE_H
#define _SWGUARD_FIELDS_BASE_PARSE_H

#include "fields/operand.h"

/* Parse what a fetch starts from. The operand is all zeroes, except for its start. */
const char *swguard_base_parse(struct swguard_draft *draft, struct swguard_operand *operand);

/* Returns the number of the callee's argument, from 0; or -1 after offering all to @nearest. */
int swguard_base_find_argument(const struct swguard_draft *draft, struct swguard_name name,
			       struct swguard_nearest *nearest);

/* Why there is no such argument. */
const char *swguard_base_explain_argument(const struct swguard_draft *draft);

/* Parse a symbol's name, as @SYM has it. Returns it in a static buffer. */
const char *swguard_base_take_symbol(struct swguard_draft *draft);

/* A lookup has failed. Returns NULL unless that is fatal. */
const char *swguard_base_lack_symbol(struct swguard_draft *draft, struct swguard_operand *operand,
				     int err, const char *why);

#endif /* _SWGUARD_FIELDS_BASE_PARSE_H */
