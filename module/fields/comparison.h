/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_COMPARISON_H
#define _SWGUARD_FIELDS_COMPARISON_H

#include "fields/term.h"

enum swguard_op {
	SWGUARD_OP_EQ, SWGUARD_OP_NE, SWGUARD_OP_LE, SWGUARD_OP_GE, SWGUARD_OP_LT, SWGUARD_OP_GT,
	SWGUARD_OP_AND, SWGUARD_OP_GLOB, SWGUARD_NR_OPS
};

/**
 * struct swguard_condition - a comparison as it is written
 * @sides: what is compared
 * @op: the operator
 * @at: where that is in the text
 * @negated: the exits of the comparison have to be swapped
 */
struct swguard_condition {
	struct swguard_term sides[2];
	enum swguard_op op;
	const char *at;
	bool negated;
};

/* Add the next comparison to the draft, without its exits. This can change all of @condition. */
const char *swguard_comparison_add(struct swguard_draft *draft,
				   struct swguard_condition *condition);

#endif /* _SWGUARD_FIELDS_COMPARISON_H */
