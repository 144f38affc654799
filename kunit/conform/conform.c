// SPDX-License-Identifier: GPL-2.0
/* The contract's findings, as log lines for scripts/conform: rule, verdict, expected, seen. */

#include <linux/printk.h>
#include <swguard/guard.h>

#include "conform.h"
#include "motion.h"

int conform_judge(const struct contract_guard *guard, unsigned int rule, bool broken)
{
	static const char * const verdicts[] = {
		[VERDICT_UNAVAILABLE] = "unavailable",
		[VERDICT_OK] = "ok",
		[VERDICT_UNPROMISED] = "unpromised",
		[VERDICT_BLOCKED] = "blocked",
		[VERDICT_BROKEN] = "BROKEN",
	};
	struct contract_result result = { .expected = "-",
					  .seen = "this kernel does not export it" };
	enum motion_rule in_motion = rule - NR_RULES;

	if (rule >= NR_RULES + NR_MOTION_RULES)
		return -EINVAL;
	if (guard && rule < NR_RULES) {
		contract_check(guard, rule, &result);
	} else if (guard) {
		result.verdict = VERDICT_BLOCKED;
		strscpy(result.expected, motion_rules[in_motion].expected, sizeof(result.expected));
		strscpy(result.seen, "the guard breaks an earlier rule", sizeof(result.seen));
		if (!broken)
			motion_check(guard, in_motion, &result);
	}
	pr_info("conform|%s|%s|%s|%s%s\n",
		rule < NR_RULES ? contract_rule_names[rule] : motion_rules[in_motion].name,
		verdicts[result.verdict], result.expected, result.seen,
		result.unreached & BIT(SWGUARD_NMI) ? " (NMI level unavailable)" : "");
	return 0;
}
EXPORT_SYMBOL_GPL(conform_judge);

MODULE_DESCRIPTION("Judges a recursion guard by swguard's contract");
MODULE_LICENSE("GPL");
