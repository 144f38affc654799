// SPDX-License-Identifier: GPL-2.0
/* A call of a live-patched function is one hit, though it enters two functions of that name. */

#include "fixtures.h"
#include "nest.h"

#define PATCH	"/sys/kernel/livepatch/swg_patch"

FIXTURE(patched) { };
FIXTURE_VARIANT(patched) { const char *kind, *target; };
FIXTURE_VARIANT_ADD(patched, function) { "function", "cmdline_proc_show" };
FIXTURE_VARIANT_ADD(patched, glob) { "function", "cmdline_proc_sho?" };
FIXTURE_VARIANT_ADD(patched, kprobe) { "kprobe", "cmdline_proc_show" };
FIXTURE_VARIANT_ADD(patched, kretprobe) { "kretprobe", "cmdline_proc_show" };
FIXTURE_VARIANT_ADD(patched, kretprobe_glob) { "kretprobe", "cmdline_proc_sho?" };

FIXTURE_SETUP(patched)
{
	NEED(config_has("LIVEPATCH") && config_has("HAVE_RELIABLE_STACKTRACE"),
	     "the kernel cannot finish a live patch");
	probes_reset();
}

static void patch(void)
{
	must(load("swg_patch", ""));
	while (read_number(PATCH "/transition"))
		usleep(100000);
}

static void unpatch(void)
{
	if (write_file(PATCH "/enabled", "0"))
		return;
	while (unload("swg_patch") == -EWOULDBLOCK)
		usleep(100000);
}

FIXTURE_TEARDOWN(patched)
{
	unpatch();
}

static void expect_counts(struct __test_metadata *_metadata, const char *probe, int through_old,
			  int direct)
{
	struct stats before = stats(probe);

	for (int i = 0; i < 3; i++)
		free(read_file("/proc/cmdline"));
	EXPECT_EQ(through_old, stats_since(probe, before).admitted) TH_LOG("%s", probe);
	before = stats(probe);
	must(write_file("/sys/module/swg_patch/parameters/call", "5"));
	EXPECT_EQ(direct, stats_since(probe, before).admitted) TH_LOG("%s", probe);
}

TEST_F(patched, counts_each_call_once_whether_it_came_before_the_patch_or_after)
{
	ASSERT_EQ(0, probes("before=%s:%s", variant->kind, variant->target));
	patch();
	ASSERT_STREQ("patched\n", read_file("/proc/cmdline"));
	ASSERT_EQ(0, probes("after=%s:%s m=$arg1", variant->kind, variant->target));
	ASSERT_EQ(0, probes("new=%s:swg_patch:%s", variant->kind, variant->target));
	/* This one hides the caller from the handlers that run after it. */
	ASSERT_EQ(0, probes("other=kretprobe:cmdline_proc_show"));
	expect_counts(_metadata, "before", 3, 5);
	expect_counts(_metadata, "after", 3, 5);
	expect_counts(_metadata, "new", 3, 5);
}

/* The first call comes through the old function, and the second goes straight to the new. */
TEST(a_patch_that_calls_itself_reenters_the_function)
{
	NEED(config_has("LIVEPATCH") && config_has("HAVE_RELIABLE_STACKTRACE"),
	     "the kernel cannot finish a live patch");
	ASSERT_EQ(0, probes("-*\nbefore=reentry:cmdline_proc_show\n"));
	patch();
	ASSERT_EQ(0, probes("after=reentry:cmdline_proc_sho?"));
	free(read_file("/proc/cmdline"));
	EXPECT_STREQ("", reentry_rows());
	must(write_file("/sys/module/swg_patch/parameters/recurse", "1"));
	free(read_file("/proc/cmdline"));
	EXPECT_STREQ("before cmdline_proc_show task/task 1 2\n"
		     "after cmdline_proc_show task/task 1 2\n", reentry_rows());
	unpatch();
}

SELFTEST_MAIN(modules_load)
