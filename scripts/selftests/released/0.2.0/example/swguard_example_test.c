// SPDX-License-Identifier: GPL-2.0
/* Run with: make test EXT=docs/example */

#include <kunit/test.h>
#include <linux/module.h>
#include <swguard/kunit.h>

#include "swguard_example.h"

#define BYTES	100
#define RECORD	sizeof(struct example_io)

/* An interrupt cannot assert, so it only records what it saw. */
static void write_once(void *growth)
{
	u64 before = example_bytes_written();

	example_write(BYTES);
	*(u64 *)growth = example_bytes_written() - before;
}

static void a_write_is_audited_once_at_every_level(struct kunit *test)
{
	u64 growth, refusals;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		refusals = swguard_refusals(&example_guard, level);
		if (swguard_run_at(level, write_once, &growth)) {
			kunit_info(test, "this machine cannot enter level %d\n", level);
			continue;
		}
		KUNIT_EXPECT_EQ(test, growth, (u64)(BYTES + RECORD));
		KUNIT_EXPECT_EQ(test, swguard_refusals(&example_guard, level), refusals + 1);
	}
}

static void a_failed_write_is_audited_too(struct kunit *test)
{
	u64 before = example_bytes_written();

	KUNIT_EXPECT_EQ(test, example_write(EXAMPLE_WRITE_MAX + 1), -EFBIG);
	KUNIT_EXPECT_EQ(test, example_bytes_written() - before, (u64)RECORD);
}

/* Stand in for an audit that is under way when an interrupt comes. */
static int write_during_an_audit(u64 *from_task, u64 *from_interrupt)
{
	SWGUARD_SCOPED(rctx, &example_guard);

	if (rctx < 0)
		return -EBUSY;
	write_once(from_task);
	return swguard_run_at(SWGUARD_HARDIRQ, write_once, from_interrupt);
}

static void an_interrupt_is_audited_in_the_middle_of_an_audit(struct kunit *test)
{
	u64 from_task = 0, from_interrupt = 0;

	KUNIT_ASSERT_EQ(test, write_during_an_audit(&from_task, &from_interrupt), 0);
	KUNIT_EXPECT_EQ(test, from_task, (u64)BYTES);
	KUNIT_EXPECT_EQ(test, from_interrupt, (u64)(BYTES + RECORD));
}

static struct kunit_case example_cases[] = {
	KUNIT_CASE(a_write_is_audited_once_at_every_level),
	KUNIT_CASE(a_failed_write_is_audited_too),
	KUNIT_CASE(an_interrupt_is_audited_in_the_middle_of_an_audit),
	{}
};

static struct kunit_suite example_suite = {
	.name = "swguard_example",
	.test_cases = example_cases,
};

kunit_test_suites(&example_suite);

MODULE_DESCRIPTION("KUnit tests for the swguard example");
MODULE_LICENSE("GPL");
