/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of a recursion guard at rest, as checks that any get and put can be held to. */
#ifndef _SWGUARD_CONTRACT_RULES_H
#define _SWGUARD_CONTRACT_RULES_H

#include "holds.h"

enum contract_rule {
	RULE_LEVEL, RULE_REFUSE, RULE_NEST, RULE_PER_CPU, RULE_PREEMPT, RULE_CLEAN_REFUSAL,
	RULE_RELEASE, RULE_RESCHED, NR_RULES
};

/*
 * From best to worst. UNPROMISED: the guard differs from swguard's, as its design says it does.
 * BLOCKED: a fault against another rule got in the way.
 */
enum contract_verdict {
	VERDICT_UNAVAILABLE, VERDICT_OK, VERDICT_UNPROMISED, VERDICT_BLOCKED, VERDICT_BROKEN
};

struct contract_result {
	enum contract_verdict verdict;
	unsigned int unreached;		/* a bit for each level that this machine cannot enter */
	char expected[96];
	char seen[256];
};

extern const char * const contract_rule_names[NR_RULES];
extern const char * const contract_level_names[];

/* Process context. Runs on bound threads of its own. */
void contract_check(const struct contract_guard *guard, enum contract_rule rule,
		    struct contract_result *result);

#endif /* _SWGUARD_CONTRACT_RULES_H */
