/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_RESCHED_H
#define _SWGUARD_RESCHED_H

#include "../contract/rules.h"

/* Process context. Adds to @result, which has the verdict VERDICT_OK on the rule at rest. */
void resched_sweep(const struct contract_guard *guard, struct contract_result *result);

#endif /* _SWGUARD_RESCHED_H */
