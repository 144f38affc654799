// SPDX-License-Identifier: GPL-2.0
/* A user's suite whose expectations fail, each in its own way, for guests.sh. */

#include <linux/module.h>
#include <swguard/kunit.h>

#define EXPECT(test, ...)	SWGUARD_EXPECT_SWEEP(test, &(struct swguard_sweep){ __VA_ARGS__ })

static long count;

static void reset(void *unused)
{
	count = 0;
}

static noinline void add(void *unused)
{
	WRITE_ONCE(count, READ_ONCE(count) + 1);	/* the race */
}

static bool has_both(void *unused)
{
	return count == 2;
}

static void loses_an_update(struct kunit *test)
{
	EXPECT(test, reset, add, add, has_both, NULL, SWGUARD_STRIKE_HARDIRQ);
}

static void is_a_wrong_call(struct kunit *test)
{
	EXPECT(test, reset, add, add, has_both);
}

static void assert_wrongly(void *data)
{
	struct kunit *test = data;

	KUNIT_ASSERT_EQ(test, count, -1);
}

static void asserts_in_its_setup(struct kunit *test)
{
	EXPECT(test, assert_wrongly, add, add, has_both, test, SWGUARD_STRIKE_HARDIRQ);
}

static void (*indirect_add)(void *unused) = add;

static void counts_too_few(struct kunit *test)
{
	struct swguard_probe *adds = swguard_kunit_probe(test, "function:racy_test:add");

	READ_ONCE(indirect_add)(NULL);
	SWGUARD_EXPECT_HITS(test, adds, 2);
}

static void misses_a_hit(struct kunit *test)
{
	struct swguard_probe *adds =
		swguard_kunit_probe(test, "function:racy_test:add v=+0($arg1) if v == 1");

	READ_ONCE(indirect_add)(NULL);
	SWGUARD_EXPECT_HITS(test, adds, 0);
}

static void names_no_function(struct kunit *test)
{
	swguard_kunit_probe(test, "function:racy_nonesuch");
}

static bool yes(void *unused)
{
	return true;
}

static void passes_after_all_that(struct kunit *test)
{
	EXPECT(test, reset, add, add, yes, NULL, SWGUARD_STRIKE_HARDIRQ);
}

/* The guest boots with threadirqs. */
static void is_skipped(struct kunit *test)
{
	EXPECT(test, reset, add, add, yes, NULL, SWGUARD_STRIKE_SOFTIRQ);
}

static void fails_although_a_strike_is_skipped(struct kunit *test)
{
	EXPECT(test, reset, add, add, has_both, NULL, SWGUARD_STRIKE_SOFTIRQ | SWGUARD_STRIKE_NMI);
}

static void warn_in_between(void *unused)
{
	WARN_ON(count == 1);
}

static void add_twice(void *unused)
{
	add(NULL);
	add(NULL);
}

/* The guest has panic_on_warn. */
static void panics(struct kunit *test)
{
	EXPECT(test, reset, add_twice, warn_in_between, yes, NULL, SWGUARD_STRIKE_HARDIRQ);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(loses_an_update), KUNIT_CASE(is_a_wrong_call), KUNIT_CASE(asserts_in_its_setup),
	KUNIT_CASE(counts_too_few), KUNIT_CASE(misses_a_hit), KUNIT_CASE(names_no_function),
	KUNIT_CASE(passes_after_all_that), KUNIT_CASE(is_skipped),
	KUNIT_CASE(fails_although_a_strike_is_skipped), KUNIT_CASE(panics), {}
};

static struct kunit_suite suite = { .name = "racy", .test_cases = cases };

kunit_test_suites(&suite);

MODULE_DESCRIPTION("A KUnit suite whose sweeps and probes fail");
MODULE_LICENSE("GPL");
