// SPDX-License-Identifier: GPL-2.0
/* The contract, for each form of the guard; and what the contract does not cover. */

#define SWGUARD_DEBUG

#include "../contract/rules.h"
#include "support.h"

static DEFINE_SWGUARD(guard);
static DEFINE_SWGUARD(other_guard);
static struct swguard_probe *probe;

static int header_get(void)
{
	return (swguard_get)(&guard);
}

static int debug_get(void)
{
	return swguard_get(&guard);
}

static int watched_get(void)
{
	return swguard_get_watched(&guard, probe);
}

static int named_get(void)
{
	return swguard_get_recursion_context_for(probe);
}

static void header_put(int rctx)
{
	void (*unchecked)(struct swguard __percpu *guard, int rctx) = swguard_put;

	unchecked(&guard, rctx);
}

static void debug_put(int rctx)
{
	swguard_put(&guard, rctx);
}

static const struct {
	const char *name;
	struct contract_guard guard;
} forms[] = {
	{ "guard.h", { header_get, header_put } },
	{ "SWGUARD_DEBUG", { debug_get, debug_put } },
	{ "SWGUARD_DEBUG for the get alone", { debug_get, header_put } },
	{ "SWGUARD_DEBUG for the put alone", { header_get, debug_put } },
	{ "a watched get", { watched_get, debug_put } },
	{ "a get for a probe", { named_get, swguard_put_recursion_context } },
	{ "the exports", { swguard_get_recursion_context, swguard_put_recursion_context } },
};

static void expect_rule(struct kunit *test, enum contract_rule rule)
{
	struct contract_result result;
	size_t i;

	probe = test->priv;
	for (i = 0; i < ARRAY_SIZE(forms); i++) {
		contract_check(&forms[i].guard, rule, &result);
		if (result.verdict == VERDICT_UNAVAILABLE)
			kunit_skip(test, "%s", result.seen);
		KUNIT_ASSERT_TRUE_MSG(test, result.verdict == VERDICT_OK, "%s: expected %s; saw %s",
				      forms[i].name, result.expected, result.seen);
	}
	if (result.unreached)
		kunit_skip(test, "this machine cannot enter the levels of mask %#x",
			   result.unreached);
}

#define RULE_CASE(name, rule)	static void name(struct kunit *test) { expect_rule(test, rule); }

RULE_CASE(get_returns_its_level, RULE_LEVEL)
RULE_CASE(a_held_level_refuses, RULE_REFUSE)
RULE_CASE(a_held_level_blocks_no_other, RULE_NEST)
RULE_CASE(a_hold_blocks_no_other_cpu, RULE_PER_CPU)
RULE_CASE(preemption_is_off_while_held, RULE_PREEMPT)
RULE_CASE(a_refusal_changes_nothing, RULE_CLEAN_REFUSAL)
RULE_CASE(put_frees_its_level_alone, RULE_RELEASE)
RULE_CASE(put_loses_no_reschedule, RULE_RESCHED)

struct two_gets {
	struct swguard __percpu *guard;
	int first, second;
};

static void get_twice(void *data)
{
	struct two_gets *gets = data;

	gets->first = swguard_get(gets->guard);
	gets->second = swguard_get(gets->guard);
	if (gets->second >= 0)
		swguard_put(gets->guard, gets->second);
	if (gets->first >= 0)
		swguard_put(gets->guard, gets->first);
}

static void disabled_bottom_halves_are_task_level(struct kunit *test)
{
	struct two_gets gets = { &guard };

	local_bh_disable();
	get_twice(&gets);
	local_bh_enable();
	KUNIT_EXPECT_EQ(test, gets.first, SWGUARD_TASK);
	KUNIT_EXPECT_EQ(test, gets.second, -1);
}

static void an_allocated_guard_counts_refusals_by_level(struct kunit *test)
{
	struct two_gets gets = { };
	int level, i, err = 0;

	gets.guard = alloc_percpu(struct swguard);
	KUNIT_ASSERT_TRUE(test, gets.guard);
	for (level = 0; level < SWGUARD_NR_LEVELS && !err; level++) {
		for (i = 0; i <= level; i++)
			err = swguard_run_at(level, get_twice, &gets);
		if (!err)
			KUNIT_EXPECT_EQ(test, swguard_refusals(gets.guard, level), level + 1);
	}
	KUNIT_EXPECT_EQ(test, swguard_refusals(gets.guard, SWGUARD_TASK), 1);
	KUNIT_EXPECT_EQ(test, swguard_refusals(gets.guard, -1), 0);
	KUNIT_EXPECT_EQ(test, swguard_refusals(gets.guard, SWGUARD_NR_LEVELS), 0);
	free_percpu(gets.guard);
	if (err)
		kunit_skip(test, "this machine has no NMI to ask for");
}

static void guards_are_independent(struct kunit *test)
{
	struct two_gets gets = { &other_guard };
	int rctx = swguard_get(&guard);

	get_twice(&gets);
	swguard_put(&guard, rctx);
	KUNIT_EXPECT_EQ(test, gets.first, SWGUARD_TASK);
	KUNIT_EXPECT_EQ(test, gets.second, -1);
}

struct climb {
	int rctx[SWGUARD_NR_LEVELS];
	int level, held, lower_err;
};

/* Hold each level in turn. At the top, count the holds and try to go back down. */
static void climb_on(void *data)
{
	struct climb *climb = data;
	int level = climb->level, i;

	climb->rctx[level] = swguard_get(&guard);
	if (level == SWGUARD_NMI) {
		for (i = 0; i < SWGUARD_NR_LEVELS; i++)
			climb->held += !!this_cpu_read(guard.holder[i]);
		climb->lower_err = swguard_run_at(SWGUARD_HARDIRQ, climb_on, climb);
	} else {
		swguard_run_at(++climb->level, climb_on, climb);
	}
	if (climb->rctx[level] >= 0)
		swguard_put(&guard, climb->rctx[level]);
}

static void all_levels_are_held_at_once(struct kunit *test)
{
	/* On PREEMPT_RT no softirq can run over a hold. */
	int lowest = IS_ENABLED(CONFIG_PREEMPT_RT) ? SWGUARD_SOFTIRQ : SWGUARD_TASK, level;
	struct climb climb = { .level = lowest, .rctx[SWGUARD_NMI] = INT_MAX };

	KUNIT_ASSERT_EQ(test, swguard_run_at(lowest, climb_on, &climb), 0);
	if (climb.level == SWGUARD_NMI && climb.rctx[SWGUARD_NMI] == INT_MAX)
		kunit_skip(test, "this machine has no NMI to ask for");
	for (level = lowest; level < SWGUARD_NR_LEVELS; level++)
		KUNIT_EXPECT_EQ(test, climb.rctx[level], level);
	KUNIT_EXPECT_EQ(test, climb.held, SWGUARD_NR_LEVELS - lowest);
	KUNIT_EXPECT_EQ(test, climb.lower_err, -EOPNOTSUPP);
}

static void run_at_refuses_what_cannot_interrupt(struct kunit *test)
{
	struct two_gets gets = { &guard, INT_MAX };
	int softirq, hardirq;

	local_irq_disable();
	softirq = swguard_run_at(SWGUARD_SOFTIRQ, get_twice, &gets);
	hardirq = swguard_run_at(SWGUARD_HARDIRQ, get_twice, &gets);
	local_irq_enable();
	KUNIT_EXPECT_EQ(test, softirq, -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, hardirq, -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, swguard_run_at(-1, get_twice, &gets), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, swguard_run_at(SWGUARD_NR_LEVELS, get_twice, &gets), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, gets.first, INT_MAX);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(get_returns_its_level),
	KUNIT_CASE(a_held_level_refuses),
	KUNIT_CASE(a_held_level_blocks_no_other),
	KUNIT_CASE(a_hold_blocks_no_other_cpu),
	KUNIT_CASE(preemption_is_off_while_held),
	KUNIT_CASE(a_refusal_changes_nothing),
	KUNIT_CASE(put_frees_its_level_alone),
	KUNIT_CASE(put_loses_no_reschedule),
	KUNIT_CASE(disabled_bottom_halves_are_task_level),
	KUNIT_CASE(an_allocated_guard_counts_refusals_by_level),
	KUNIT_CASE(guards_are_independent),
	KUNIT_CASE(all_levels_are_held_at_once),
	KUNIT_CASE(run_at_refuses_what_cannot_interrupt),
	{}
};

struct kunit_suite swguard_guard_suite = {
	.name = "swguard_guard",
	.init = support_create_probe,
	.exit = support_destroy_probe,
	.test_cases = cases,
};
