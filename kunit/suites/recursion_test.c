// SPDX-License-Identifier: GPL-2.0
/* The recursions table: its rows, its bound, and that it adds up. */

#include "core/refusal_log.h"
#include "support.h"

struct refusals {
	struct swguard_probe *probe;
	int count;
};

static noinline void hold_and_be_refused(void *data)
{
	struct refusals *refusals = data;
	int rctx = swguard_get_recursion_context(), i;

	for (i = 0; i < refusals->count; i++)
		swguard_emit(refusals->probe, NULL, 0);
	swguard_put_recursion_context(rctx);
}

static void each_level_has_a_row_with_holder_and_stack(struct kunit *test)
{
	static const char * const names[] = { "task", "softirq", "hardirq", "nmi" };
	struct refusals refusals = { test->priv };
	struct tally tally;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		refusals.count = level + 2;
		if (swguard_run_at(level, hold_and_be_refused, &refusals))
			kunit_skip(test, "this machine cannot enter level %d", level);
		tally = support_tally(test, names[level], SUPPORT_PROBE);
		KUNIT_ASSERT_EQ(test, tally.rows, 1);
		KUNIT_EXPECT_EQ(test, tally.count, refusals.count);
		if (IS_ENABLED(CONFIG_KALLSYMS))
			KUNIT_EXPECT_TRUE(test, strstr(tally.last_row, " hold_and_be_refused"));
		if (IS_ENABLED(CONFIG_STACKTRACE))
			KUNIT_EXPECT_EQ(test, tally.last_row[strlen(tally.last_row) + 1], '\t');
	}
}

static void what_does_not_fit_is_counted_in_one_row(struct kunit *test)
{
	int n = SWGUARD_REFUSAL_ROWS_MAX + 10, i;
	struct swguard_probe **probes = kunit_kzalloc(test, n * sizeof(*probes), GFP_KERNEL);
	struct refusals refusals = { .count = 3 };
	struct tally listed, other;
	char name[16];

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probes);
	for (i = 0; i < n; i++) {
		snprintf(name, sizeof(name), "crowd%d", i);
		probes[i] = swguard_probe_create(name);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probes[i]);
		refusals.probe = probes[i];
		hold_and_be_refused(&refusals);
	}
	listed = support_tally(test, "task", "crowd");
	other = support_tally(test, "-", "[other]");
	for (i = 0; i < n; i++)
		swguard_probe_destroy(probes[i]);
	KUNIT_EXPECT_LE(test, listed.rows, SWGUARD_REFUSAL_ROWS_MAX);
	KUNIT_EXPECT_EQ(test, other.rows, 1);
	KUNIT_EXPECT_EQ(test, listed.count + other.count, 3 * n);

	/* Rows go with their probes, and make room. */
	rcu_barrier();
	refusals.probe = test->priv;
	hold_and_be_refused(&refusals);
	KUNIT_EXPECT_EQ(test, support_tally(test, "task", SUPPORT_PROBE).count, 3);
	KUNIT_EXPECT_EQ(test, support_tally(test, "-", "[other]").rows, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_level_has_a_row_with_holder_and_stack),
	KUNIT_CASE(what_does_not_fit_is_counted_in_one_row),
	{}
};

struct kunit_suite swguard_recursion_suite = {
	.name = "swguard_recursion",
	.init = support_create_probe,
	.exit = support_destroy_probe,
	.test_cases = cases,
};
