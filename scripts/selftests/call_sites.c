// SPDX-License-Identifier: GPL-2.0
/* Functions, wrappers and probestubs share one ftrace_ops, which a write changes once. */

#include "calls.h"
#include "twins.h"

#define SOME_OF_EACH								\
	"fn_a=function:swg_target\nfn_b=function:swg_inner\nfn_c=function:swg_target:swg_s*\n"	\
	"sc_a=syscall:getppid\nsc_b=syscall:umask\n"

FIXTURE(sites) { };

FIXTURE_SETUP(sites)
{
	twins_reset();
	must(probes("changes=kprobe:ftrace_modify_all_code"));
}

FIXTURE_TEARDOWN(sites)
{
	twins_reset();
}

#define CHANGES_BY(...)					\
({							\
	struct stats __before = stats("changes");	\
							\
	__VA_ARGS__;					\
	stats_since("changes", __before).admitted;	\
})

TEST_F(sites, a_write_changes_ftrace_once)
{
	const char *before = read_file(TRACING "/enabled_functions");

	EXPECT_EQ(1, CHANGES_BY(must(probes(SOME_OF_EACH))));
	must(hit(CLIENT, TASK, 3));
	EXPECT_EQ(3, stats("fn_a").admitted);
	EXPECT_EQ(3, stats("fn_b").admitted);
	EXPECT_EQ(1, CHANGES_BY(must(probes("-fn_*\n-sc_*\n"))));
	EXPECT_STREQ(before, read_file(TRACING "/enabled_functions"));
}

TEST_F(sites, so_it_does_beside_other_probes)
{
	NEED(!kernel_lacks("FTRACE_SET_FILTER_IPS"), "ftrace takes one address at a time");
	must(probes("kept=syscall:getsid"));
	EXPECT_EQ(1, CHANGES_BY(must(probes(SOME_OF_EACH))));
	EXPECT_EQ(0, CHANGES_BY(must(probes("again=function:swg_inner\n"))));
	EXPECT_EQ(0, CHANGES_BY(must(probes("-again\n"))));
	EXPECT_EQ(1, CHANGES_BY(must(probes("-fn_*\n-sc_*\n"))));
	EXPECT_TRUE(call_is_hooked("getsid"));
	EXPECT_FALSE(call_is_hooked("umask"));
}

TEST_F(sites, so_does_a_module_that_several_probes_wait_for)
{
	must(probes("a=function:swg_a:swg_help\nb=function:swg_a:swg_relay\n"));
	EXPECT_EQ(1, CHANGES_BY(must(load("swg_a", ""))));
	EXPECT_EQ(1, stats("a").admitted);
}

TEST_F(sites, a_write_that_fails_arms_nothing)
{
	must(probes("kept=kprobe:swg_sleeper"));
	EXPECT_EQ(0, CHANGES_BY(EXPECT_EQ(-ENOENT, probes(SOME_OF_EACH "kprobe:swg_inner\n%s",
							  "function:nonesuch\n"))));
}

TEST_F(sites, probes_of_one_function_count_in_whatever_order_they_go)
{
	static const char * const names[] = { "call", "first", "second" };
	const char *wrapper = config_has("X86_64") ? "__x64_sys_getsid" : "__arm64_sys_getsid";

	for (int first = 0; first < 3; first++) {
		ASSERT_EQ(0, probes("call=syscall:getsid\nfirst=function:%s\nsecond=function:%s\n",
				    wrapper, wrapper));
		for (int gone = 0; gone < 3; gone++) {
			syscall(SYS_getsid, 0);
			for (int i = gone; i < 3; i++)
				EXPECT_EQ(gone + 1, stats(names[(first + i) % 3]).admitted);
			ASSERT_EQ(0, probes("-%s", names[(first + gone) % 3]));
		}
		EXPECT_FALSE(call_is_hooked("getsid"));
	}
}

/* The kernel names a module's init function init_module too. */
TEST_F(sites, a_function_that_a_glob_matches_twice_counts_once)
{
	must(probes("init=function:swg_a:*init*"));
	must(load("swg_a", ""));
	EXPECT_EQ(1, stats("init").admitted);
}

SELFTEST_MAIN(modules_load)
