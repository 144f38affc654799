// SPDX-License-Identifier: GPL-2.0
/* Run with: make test EXT=docs/example */

#include <kunit/test.h>
#include <linux/module.h>
#include <swguard/kunit.h>
#include <swguard/swguard.h>

#include "swguard_example.h"

/* An interrupt cannot assert, so it records what it saw. */
static void log_once(void *calls)
{
	*(int *)calls = example_log("from a test");
}

static void recursion_stops_at_the_second_call(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, example_log("from a task"), 2);
}

static void an_interrupt_logs_while_a_task_holds_the_slot(struct kunit *test)
{
	int rctx = swguard_get_recursion_context();
	int from_task = 0, from_interrupt = 0, err;

	KUNIT_ASSERT_GE(test, rctx, 0);
	log_once(&from_task);
	err = swguard_run_at(SWGUARD_HARDIRQ, log_once, &from_interrupt);
	swguard_put_recursion_context(rctx);

	KUNIT_EXPECT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, from_task, 1);
	KUNIT_EXPECT_EQ(test, from_interrupt, 2);
}

static struct kunit_case example_cases[] = {
	KUNIT_CASE(recursion_stops_at_the_second_call),
	KUNIT_CASE(an_interrupt_logs_while_a_task_holds_the_slot),
	{}
};

static struct kunit_suite example_suite = {
	.name = "swguard_example",
	.test_cases = example_cases,
};

kunit_test_suites(&example_suite);

MODULE_DESCRIPTION("KUnit tests for the swguard example");
MODULE_LICENSE("GPL");
