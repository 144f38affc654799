// SPDX-License-Identifier: GPL-2.0
/* A probe that has stopped counting, cannot count, or gets in perf's way says so. */

#include "twins.h"

#define KPROBES_ENABLED	"/sys/kernel/debug/kprobes/enabled"

FIXTURE_NAMED()

static u64 count_three(void)
{
	struct stats before = stats("p");

	must(hit(CLIENT, TASK, 3));
	return stats_since("p", before).admitted;
}

TEST_F(named, cannot_be_stopped_by_switching_ftrace_off)
{
	bool needs_ftrace = !strcmp(KIND, "function") || config_has("KPROBES_ON_FTRACE");
	int err;

	ASSERT_EQ(0, probes("p=%s:swg_target", KIND));
	err = write_file(FTRACE_ENABLED, "0");
	EXPECT_EQ(3, count_three());
	/* The newest kernels let nobody switch ftrace off. */
	if (err == -EOPNOTSUPP)
		return;
	EXPECT_EQ(needs_ftrace ? -EBUSY : 0, err);

	ASSERT_EQ(0, probes("-p"));
	ASSERT_EQ(0, write_file(FTRACE_ENABLED, "0"));
	EXPECT_EQ(needs_ftrace ? -EBUSY : 0, probes("p=%s:swg_target", KIND));
	if (needs_ftrace)
		EXPECT_LOGGED("kernel.ftrace_enabled");
	must(write_file(FTRACE_ENABLED, "1"));
}

TEST_F(named, says_so_if_kprobes_are_switched_off)
{
	static const char * const words = "every kprobe and kretprobe is off";
	bool is_kprobe = strcmp(KIND, "function");

	ASSERT_EQ(0, probes("p=%s:swg_target", KIND));
	must(write_file(KPROBES_ENABLED, "0"));
	/* Before anybody has asked. */
	for (int i = 0; is_kprobe && i < 600 && !strstr(log_text(), words); i++)
		usleep(100000);
	EXPECT_EQ(is_kprobe, occurrences(log_text(), words));
	EXPECT_EQ(is_kprobe, file_has(PROBES, "# p is off: kprobes are disabled"));
	EXPECT_EQ(is_kprobe ? 0 : 3, count_three());

	must(write_file(KPROBES_ENABLED, "1"));
	EXPECT_FALSE(file_has(PROBES, "# p"));
	EXPECT_EQ(is_kprobe, occurrences(log_text(), "count again"));
	EXPECT_EQ(3, count_three());
}

TEST(a_name_that_perf_has_another_use_for_gets_a_warning)
{
	static const char * const names[] = {
		"sched_switch", "swg_tick", "sys_enter_read", "sched", "kmem", "swguard",
		"software",
	};

	twins_reset();
	ASSERT_EQ(0, probes("harmless=syscall:umask\nsyscall:getsid\nsched_x=syscall:umask\n"));
	EXPECT_EQ(0, occurrences(log_text(), "swguard: "));
	for (int i = 0; i < ARRAY_SIZE(names); i++) {
		ASSERT_EQ(0, probes("%s=syscall:umask", names[i]));
		EXPECT_LOGGED(text("probe %s has the name of", names[i]));
	}
}

TEST(a_probe_named_like_the_trace_event_of_another_gets_a_warning)
{
	NEED_OWN_EVENTS();
	twins_reset();
	ASSERT_EQ(0, probes("a=syscall:umask p=$pid\nb_hit=syscall:umask\nc=syscall:umask\n"));
	ASSERT_EQ(0, probes("c_hit=syscall:umask"));
	EXPECT_EQ(0, occurrences(log_text(), "swguard: "));
	ASSERT_EQ(0, probes("a_hit=syscall:umask"));
	EXPECT_LOGGED("probe a_hit has the name of a trace event");
	ASSERT_EQ(0, probes("b=syscall:umask p=$pid"));
	EXPECT_LOGGED("probe b_hit has the name of a trace event");
}

TEST(so_does_one_that_is_named_like_a_dynamic_event)
{
	twins_reset();
	must(write_file(TRACING "/kprobe_events", "p:my_group/my_event vfs_read"));
	ASSERT_EQ(0, probes("my_event=syscall:umask\nmy_group=syscall:umask\n"));
	EXPECT_LOGGED("probe my_event has the name of a trace event");
	EXPECT_LOGGED("probe my_group has the name of a trace system");
	EXPECT_EQ(0, read_number(TRACING "/events/my_group/my_event/enable"));
	must(write_file(TRACING "/kprobe_events", "\n"));
}

TEST_F(named, on_a_wrapper_says_where_the_calls_arguments_are)
{
	const char *wrapper = config_has("X86_64") ? "__x64_sys_close" : "__arm64_sys_close";

	ASSERT_EQ(0, probes("plain=%s:%s pid=$pid", KIND, wrapper));
	EXPECT_EQ(0, occurrences(log_text(), "swguard: "));
	ASSERT_EQ(0, probes("p=%s:%s fd=$arg1:s32", KIND, wrapper));
	EXPECT_LOGGED(strcmp(KIND, "kretprobe") ? "syscall:close has the call's arguments" :
						  "sysret:close has the call's arguments");
}

TEST(a_probe_on_a_return_that_never_comes_gets_a_warning)
{
	twins_reset();
	ASSERT_EQ(0, probes("syscall:exit\nsyscall:rt_sigreturn\nsysret:execve\nsysret:*\n"));
	EXPECT_EQ(0, occurrences(log_text(), "swguard: "));
	ASSERT_EQ(0, probes("sysret:rt_sigreturn\nsysret:exit\nsysret:%d\n", SYS_exit_group));
	EXPECT_EQ(3, occurrences(log_text(), "will never be hit"));
}

SELFTEST_MAIN(modules_load)
