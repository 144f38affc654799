/* SPDX-License-Identifier: GPL-2.0 */
/* The seven rules of a recursion guard, as checks that any get and put can be held to. */
#ifndef _SWGUARD_CONTRACT_H
#define _SWGUARD_CONTRACT_H

#include <linux/bits.h>
#include <linux/types.h>

enum contract_rule {
	RULE_LEVEL, RULE_REFUSE, RULE_NEST, RULE_PER_CPU, RULE_PREEMPT, RULE_CLEAN_REFUSAL,
	RULE_RELEASE, NR_RULES
};

/* What a guard may leave unpromised. */
#define LACKS_LEVEL_AS_RCTX	BIT(0)
#define LACKS_RT_SOFTIRQ	BIT(1)
#define LACKS_FIRST_REFUSAL	BIT(2)
#define LACKS_PREEMPT_OFF	BIT(3)
#define LACKS_PREEMPTIBLE_CALLER BIT(4)

struct contract_guard {
	int (*get)(void);
	void (*put)(int rctx);
	unsigned int lacks;
};

/* From best to worst. BLOCKED: a fault against another rule got in the way. */
enum contract_verdict {
	VERDICT_UNAVAILABLE, VERDICT_OK, VERDICT_UNPROMISED, VERDICT_BLOCKED, VERDICT_BROKEN
};

struct contract_result {
	enum contract_verdict verdict;
	unsigned int unreached;		/* a bit for each level that this machine cannot enter */
	char expected[96];
	char seen[192];
};

extern const char * const contract_rule_names[NR_RULES];
extern const char * const contract_level_names[];

/* Process context. Runs on bound threads of its own. */
void contract_check(const struct contract_guard *guard, enum contract_rule rule,
		    struct contract_result *result);

#endif /* _SWGUARD_CONTRACT_H */
