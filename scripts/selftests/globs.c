// SPDX-License-Identifier: GPL-2.0
/* The names that tracefs gives to events, and globs that stand for many probes. */

#include <fnmatch.h>

#include "fixtures.h"

FIXTURE(names) { };
FIXTURE_TEARDOWN(names) { }
FIXTURE_SETUP(names)
{
	probes_reset();
	log_clear();
}

static int nr_probes(void)
{
	return occurrences(read_file(PROBES), "=");
}

/* How many of the kernel's events match SYSTEM:NAME. */
static int nr_events(const char *glob)
{
	char *events = read_file(TRACING "/available_events"), *line;
	int n = 0;

	while ((line = strsep(&events, "\n")))
		n += !fnmatch(glob, line, 0);
	return n;
}

TEST_F(names, of_all_available_events_are_taken)
{
	char *events = read_file(TRACING "/available_events"), *line;
	static char lines[256 << 10];
	int calls = 0;

	NEED_TRACEPOINTS();
	while (events && *events) {
		char *end = lines + sprintf(lines, "-*\n");
		int n = 0;

		while (n < 1000 && (line = strsep(&events, "\n")) && *line) {
			bool is_call = !strncmp(line, "syscalls:", strlen("syscalls:"));

			if (!is_call && !tracepoint_is_in_reach(strchr(line, ':') + 1))
				continue;
			end += sprintf(end, "tracepoint:%s\n", line);
			calls += is_call;
			n++;
		}
		ASSERT_EQ(0, probes("%s", lines)) TH_LOG("%s", log_text());
		EXPECT_EQ(n, nr_probes());
	}
	EXPECT_LT(300, calls);
}

/* The tracepoints of power management are defined in kernel/trace, which ftrace leaves alone. */
TEST_F(names, out_of_ftraces_reach_are_refused_by_name_under_kcfi_alone)
{
	NEED_TRACEPOINTS();
	EXPECT_EQ(has_kcfi() ? -EOPNOTSUPP : 0, probes("tracepoint:cpu_idle"));
	EXPECT_EQ(has_kcfi(), !!strstr(log_text(), "has no ftrace"));
	ASSERT_EQ(0, probes("-*\ntracepoint:[cs][pw][ug]_[it][di][lc][ek]\n"));
	EXPECT_TRUE(file_has(PROBES, "=tracepoint:swg_tick\n"));
	EXPECT_EQ(!has_kcfi(), file_has(PROBES, "=tracepoint:cpu_idle\n"));
	EXPECT_EQ(has_kcfi(), !!strstr(log_text(), "the glob leaves out cpu_idle"));
}

/* The calls whose name in tracefs is not that in <asm/unistd.h>, and one whose name is. */
TEST_F(names, of_system_calls_count_what_tracefs_counts)
{
	static const struct { const char *name; long nr; } calls[] = {
		{ "newfstat", SYS_fstat }, { "umount", SYS_umount2 }, { "newuname", SYS_uname },
		{ "sendfile64", SYS_sendfile }, { "getsid", SYS_getsid },
	};

	for (int i = 0; i < 2 * ARRAY_SIZE(calls); i++) {
		const char *name = calls[i / 2].name, *side = i % 2 ? "exit" : "enter";
		int fds[3];

		ASSERT_EQ(0, probes("-*\na=tracepoint:syscalls:sys_%s_%s\nb=%s:%s\n", side, name,
				    i % 2 ? "sysret" : "syscall", name));
		fds[0] = event_on_self(kernel_tracepoint(text("syscalls/sys_%s_%s", side, name)));
		fds[1] = event_on_self(counting("a", 0));
		fds[2] = event_on_self(counting("b", 0));
		for (int n = 0; n < 3; n++)
			must(ioctl(fds[n], PERF_EVENT_IOC_RESET, 0));
		for (int n = 0; n < 5; n++)
			syscall(calls[i / 2].nr, -1L, -1L, 0L, 0L);
		for (int n = 0; n < 3; n++) {
			EXPECT_EQ(5, event_count(fds[n])) TH_LOG("%s %s", name, side);
			close(fds[n]);
		}
	}
}

TEST_F(names, with_a_glob_make_a_tracepoint_probe_for_each_match)
{
	static const struct { const char *ours, *theirs, *one; } globs[] = {
		{ "sched_wak*", "*:sched_wak*", "=tracepoint:sched_waking\n" },
		{ "*:k?alloc", "*:k?alloc", "tracepoint_kmalloc=tracepoint:kmalloc\n" },
		{ "kmem:*", "kmem:*", "tracepoint_kmem_kfree=tracepoint:kmem:kfree\n" },
		{ "swg:*", "swg:*", "tracepoint_swg_swg_tick=tracepoint:swg:swg_tick\n" },
		{ "syscalls:sys_e*_[gs]etsid", "syscalls:sys_e*_[gs]etsid", "=sysret:setsid\n" },
	};

	NEED_TRACEPOINTS();
	for (int i = 0; i < ARRAY_SIZE(globs); i++) {
		ASSERT_EQ(0, probes("-*\ntracepoint:%s\n", globs[i].ours));
		EXPECT_EQ(0, probes("tracepoint:%s\n%s", globs[i].ours, read_file(PROBES)));
		EXPECT_EQ(nr_events(globs[i].theirs), nr_probes()) TH_LOG("%s", read_file(PROBES));
		EXPECT_TRUE(file_has(PROBES, globs[i].one)) TH_LOG("%s", read_file(PROBES));
	}
	EXPECT_EQ(-ENOENT, probes("tracepoint:kmem:sched_*"));
	EXPECT_LOGGED("the glob matches nothing");
}

TEST_F(names, with_a_glob_make_a_probe_for_each_system_call)
{
	ASSERT_EQ(0, probes("syscall:getp*id\nsysret:sys_*fstat\n"));
	EXPECT_STREQ("# client was created by a module\n"
		     "syscall_getpgid=syscall:getpgid\nsyscall_getpid=syscall:getpid\n"
		     "syscall_getppid=syscall:getppid\nsysret_fstat=sysret:fstat\n",
		     read_file(PROBES));
	must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 4));
	EXPECT_EQ(4, stats("syscall_getppid").admitted);
	EXPECT_EQ(0, stats("syscall_getpgid").admitted);
	EXPECT_EQ(0, probes("-*\nsyscall:*\n"));
	EXPECT_EQ(1, nr_probes());
}

TEST_F(names, with_a_glob_are_added_whole_or_not_at_all)
{
	ASSERT_EQ(0, probes("syscall_getppid=syscall:umask"));
	EXPECT_EQ(-EEXIST, probes("syscall:getp*"));
	EXPECT_LOGGED("\"syscall:getp*\": at syscall:getppid: another probe has this name");
	EXPECT_EQ(-EINVAL, probes("mine=syscall:open*"));
	EXPECT_EQ(-EINVAL, probes("mine=tracepoint:sched_*"));
	EXPECT_EQ(2, occurrences(log_text(), "takes no NAME="));
	EXPECT_EQ(-ENOENT, probes("sysret:nonesuch*"));
	EXPECT_EQ(1, nr_probes());
}

SELFTEST_MAIN(modules_load)
