// SPDX-License-Identifier: GPL-2.0
/* The kernel's side of scripts/conform. Its orders are parameters, and its findings log lines. */

#include <linux/module.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "conform.h"
#include "measure.h"
#include "motion.h"
#include "resched.h"

static struct contract_guard guard;

/* scripts/lib/design.sh makes these from the words of a design. */
module_param_named(token, guard.design.token, bool, 0);
module_param_named(depth, guard.design.depth, uint, 0);
module_param_array_named(shares, guard.design.shares, uint, NULL, 0);
module_param_named(transition, guard.design.transition, bool, 0);
module_param_named(caller_pins, guard.design.caller_pins, bool, 0);
module_param_named(masks_irqs, guard.design.masks_irqs, bool, 0);
module_param_named(per_task, guard.design.per_task, bool, 0);
module_param_named(no_nmi, guard.design.no_nmi, bool, 0);

static bool warns_once;
module_param(warns_once, bool, 0);

static char step[16];
module_param_string(step, step, sizeof(step), 0600);
MODULE_PARM_DESC(step, "The name of a rule, or \"measure\"");

static bool broken;
module_param(broken, bool, 0600);
MODULE_PARM_DESC(broken, "The guard has broken an earlier rule, and cannot be judged in motion");

/* Logs the design in the form of the parameters above, and whether the guard keeps it at rest. */
static int conform_measure(void)
{
	struct contract_guard measured = guard;
	const struct contract_design *design = &measured.design;
	struct contract_result result;
	int rule, err = measure_design(&measured);

	if (err)
		return err;
	pr_info("conform|design|token=%d depth=%d shares=%u,%u,%u,%u transition=%d caller_pins=%d masks_irqs=%d per_task=%d no_nmi=%d\n",
		design->token, contract_depth(design), design->shares[0], design->shares[1],
		design->shares[2], design->shares[3], design->transition, design->caller_pins,
		design->masks_irqs, design->per_task, design->no_nmi);
	for (rule = 0; rule < RULE_RESCHED; rule++) {
		contract_check(&measured, rule, &result);
		if (result.verdict >= VERDICT_BLOCKED)
			break;
	}
	pr_info("conform|fits|%s\n", rule == RULE_RESCHED ? "yes" : "no");
	return 0;
}

static void conform_log(const struct contract_result *result)
{
	static const char * const verdicts[] = {
		[VERDICT_UNAVAILABLE] = "unavailable",
		[VERDICT_OK] = "ok",
		[VERDICT_UNPROMISED] = "unpromised",
		[VERDICT_BLOCKED] = "blocked",
		[VERDICT_BROKEN] = "BROKEN",
	};

	pr_info("conform|verdict|%s|%s|%s|%s%s\n", step, verdicts[result->verdict],
		result->expected, result->seen,
		result->unreached & BIT(SWGUARD_NMI) ? " (NMI level unavailable)" : "");
}

static int conform_judge(void)
{
	int at_rest = match_string(contract_rule_names, NR_RULES, step);
	int in_motion = match_string(motion_rule_names, NR_MOTION_RULES, step);
	struct contract_result result = { };

	if (at_rest >= 0)
		contract_check(&guard, at_rest, &result);
	else if (in_motion >= 0)
		motion_check(&guard, in_motion, broken, &result);
	else
		return -EINVAL;
	if (at_rest == RULE_RESCHED && result.verdict == VERDICT_OK && !broken)
		resched_sweep(&guard, &result);
	conform_log(&result);
	return 0;
}

int conform_step(int (*get)(void), void (*put)(int rctx), int init_error)
{
	if (guard.design.depth > CONTRACT_MAX_DEPTH)
		return -EINVAL;
	if (init_error) {
		pr_info("conform|init|%d\n", init_error);
		return 0;
	}
	guard.get = get;
	guard.put = put;
	if (!strcmp(step, "measure"))
		return conform_measure();
	/* Each load of the guard's module arms its WARN_ON_ONCE() again. */
	return (warns_once ? measure_first_refusal(&guard) : 0) ?: conform_judge();
}
EXPORT_SYMBOL_GPL(conform_step);

MODULE_DESCRIPTION("Judges a recursion guard by swguard's contract");
MODULE_LICENSE("GPL");
