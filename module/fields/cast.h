/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_CAST_H
#define _SWGUARD_FIELDS_CAST_H

#include "fields/operand.h"
#include "fields/type_parse.h"

/* Unless the line has given a :TYPE, choose one by the operand's declared type. */
const char *swguard_cast_choose(struct swguard_draft *draft, struct swguard_operand *operand,
				struct swguard_cast *cast);

/* Complete the operand's fetch. */
const char *swguard_cast_apply(struct swguard_draft *draft, struct swguard_operand *operand,
			       const struct swguard_cast *cast);

#endif /* _SWGUARD_FIELDS_CAST_H */
