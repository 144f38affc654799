// SPDX-License-Identifier: GPL-2.0
/* A user's suite that takes the kernel down halfway, for guests.sh. */

#include <kunit/test.h>
#include <linux/module.h>

static void passes(struct kunit *test)
{
	KUNIT_SUCCEED(test);
}

static void fails(struct kunit *test)
{
	KUNIT_FAIL(test, "on purpose");
}

static void panics(struct kunit *test)
{
	panic("on purpose");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(passes), KUNIT_CASE(fails), KUNIT_CASE(panics), KUNIT_CASE(passes), {}
};

static struct kunit_suite suite = { .name = "panicking", .test_cases = cases };

kunit_test_suites(&suite);

MODULE_DESCRIPTION("A KUnit suite that panics");
MODULE_LICENSE("GPL");
