// SPDX-License-Identifier: GPL-2.0
/* The contract's findings, as log lines for scripts/conform: rule, verdict, expected, seen. */

#include <linux/printk.h>
#include <swguard/guard.h>

#include "conform.h"

int conform_judge(const struct contract_guard *guard, unsigned int rule)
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

	if (rule >= NR_RULES)
		return -EINVAL;
	if (guard)
		contract_check(guard, rule, &result);
	pr_info("conform|%s|%s|%s|%s%s\n", contract_rule_names[rule], verdicts[result.verdict],
		result.expected, result.seen,
		result.unreached & BIT(SWGUARD_NMI) ? " (NMI level unavailable)" : "");
	return 0;
}
EXPORT_SYMBOL_GPL(conform_judge);

MODULE_DESCRIPTION("Judges a recursion guard by swguard's contract");
MODULE_LICENSE("GPL");
