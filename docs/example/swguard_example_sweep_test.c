// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that need no change to the code under test: a sweep, and probes that count what it calls.
 * Run with: make kunit EXT=docs/example
 */

#include <kunit/test.h>
#include <linux/module.h>
#include <swguard/kunit.h>

#include "swguard_example.h"

#define BYTES	100
#define RECORD	sizeof(struct example_io)

static void note_size(void *before)
{
	*(u64 *)before = example_bytes_written();
}

static void write_once(void *unused)
{
	example_write(BYTES);
}

static bool both_were_audited(void *before)
{
	return example_bytes_written() - *(u64 *)before == 2 * (BYTES + RECORD);
}

static void expect_both_audited(struct kunit *test, unsigned int strikes)
{
	u64 before;
	struct swguard_sweep sweep = {
		.setup = note_size,
		.subject = write_once,
		.intruder = write_once,
		.check = both_were_audited,
		.arg = &before,
		.strikes = strikes,
	};

	SWGUARD_EXPECT_SWEEP(test, &sweep);
}

/* One flag for all levels, in place of the guard, would lose the interrupt's record. */
static void a_write_may_be_interrupted_anywhere(struct kunit *test)
{
	expect_both_audited(test, SWGUARD_STRIKE_SOFTIRQ | SWGUARD_STRIKE_HARDIRQ |
				  SWGUARD_STRIKE_NMI);
}

/* A case of its own, because a kernel that does not preempt or has one CPU skips it. */
static void a_write_may_race_with_another_task(struct kunit *test)
{
	expect_both_audited(test, SWGUARD_STRIKE_PREEMPT | SWGUARD_STRIKE_MIGRATE |
				  SWGUARD_STRIKE_CPU);
}

static void an_audit_writes_once_and_allocates_nothing(struct kunit *test)
{
	struct swguard_probe *writes, *allocations;

	writes = swguard_kunit_probe(test, "function:swguard_example:example_write");
	allocations = swguard_kunit_probe(test, "tracepoint:kmalloc within example_write");

	example_write(BYTES);

	SWGUARD_EXPECT_HITS(test, writes, 2);
	SWGUARD_EXPECT_HITS(test, allocations, 0);
}

static struct kunit_case sweep_cases[] = {
	KUNIT_CASE(a_write_may_be_interrupted_anywhere),
	KUNIT_CASE(a_write_may_race_with_another_task),
	KUNIT_CASE(an_audit_writes_once_and_allocates_nothing),
	{}
};

static struct kunit_suite sweep_suite = {
	.name = "swguard_example_sweep",
	.test_cases = sweep_cases,
};

kunit_test_suites(&sweep_suite);

MODULE_DESCRIPTION("KUnit tests that sweep and probe the swguard example");
MODULE_LICENSE("GPL");
