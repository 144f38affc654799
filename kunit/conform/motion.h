/* SPDX-License-Identifier: GPL-2.0 */
/* The rules for a guard in motion: its get and put must stay right when they are disturbed. */
#ifndef _SWGUARD_MOTION_H
#define _SWGUARD_MOTION_H

#include "../contract.h"

enum motion_rule { MOTION_INTERRUPTED, MOTION_PREEMPTED, MOTION_MIGRATED, NR_MOTION_RULES };

extern const struct motion_rule_text {
	const char *name, *expected;
} motion_rules[NR_MOTION_RULES];

/*
 * Process context. The guard has kept the rules of contract.h. This sets all of @result but its
 * member "expected".
 */
void motion_check(const struct contract_guard *guard, enum motion_rule rule,
		  struct contract_result *result);

#endif /* _SWGUARD_MOTION_H */
