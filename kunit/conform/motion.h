/* SPDX-License-Identifier: GPL-2.0 */
/* The rules for a guard in motion: its get and put must stay right when they are disturbed. */
#ifndef _SWGUARD_MOTION_H
#define _SWGUARD_MOTION_H

#include "../contract/rules.h"

enum motion_rule { MOTION_INTERRUPTED, MOTION_PREEMPTED, MOTION_MIGRATED, NR_MOTION_RULES };

extern const char * const motion_rule_names[NR_MOTION_RULES];

/* Process context. A guard that has @broken an earlier rule is not tried. */
void motion_check(const struct contract_guard *guard, enum motion_rule rule, bool broken,
		  struct contract_result *result);

#endif /* _SWGUARD_MOTION_H */
