// SPDX-License-Identifier: GPL-2.0
/* A sysret's $duration is the time since that task entered that call. */

#include <time.h>

#include "fixtures.h"

#define MS	1000000ULL

static int nap(void *ms)
{
	struct timespec time = { 0, (long)ms * MS };

	return syscall(SYS_nanosleep, &time, NULL);
}

static u64 next_duration(char **lines, int *pid)
{
	u64 duration;

	return sscanf(next_line(lines), "pid=%d duration=%llu", pid, &duration) == 2 ? duration : 0;
}

/* The short call begins and ends inside the long one. */
TEST(each_task_has_its_own)
{
	u64 start, between, duration;
	pid_t child;
	char *lines;
	int pid;

	TRACE("sysret:nanosleep", "$pid $duration");
	start = now_ns();
	child = spawn(nap, (void *)900);
	while (!file_has(text("/proc/%d/stat", child), ") S "))
		must(has_ended(child) ? -ECHILD : 0);
	between = now_ns();
	must(nap((void *)20));
	between = now_ns() - between;
	ASSERT_EQ(0, reap(child));
	lines = trace_take();
	for (int i = 0; i < 2; i++) {
		duration = next_duration(&lines, &pid);
		EXPECT_LE(pid == child ? 900 * MS : 20 * MS, duration);
		EXPECT_GE(pid == child ? now_ns() - start : between, duration);
	}
}

TEST(filters_every_call_beside_probes_that_do_not_ask_for_it)
{
	probes_reset();
	ASSERT_EQ(0, probes("slow=sysret:* if $pid == %d && $nr == %d && $duration > %llu\n"
			    "plain=sysret:nanosleep\n", getpid(), SYS_nanosleep, 900 * MS));
	must(nap((void *)950));
	EXPECT_EQ(1, stats("slow").admitted);
	EXPECT_EQ(0, stats("slow").missed);
	EXPECT_EQ(1, stats("plain").admitted);
}

/* On arm64 a child does not pass sys_exit. */
#ifdef __aarch64__
#define CLONE_RETURNS	1
#else
#define CLONE_RETURNS	2
#endif

static int do_nothing(void *unused)
{
	return 0;
}

TEST(a_child_returns_from_the_call_that_its_parent_entered)
{
	u64 start = now_ns(), duration;
	char *lines;
	int pid;

	TRACE("sysret:clone", "$pid $duration");
	ASSERT_EQ(0, reap(spawn(do_nothing, NULL)));
	lines = trace_take();
	for (int i = 0; i < CLONE_RETURNS; i++) {
		duration = next_duration(&lines, &pid);
		EXPECT_LT(0, duration);
		EXPECT_GE(now_ns() - start, duration);
	}
}

static int read_twice(void *pipe)
{
	char byte;

	return read(*(int *)pipe, &byte, 1) != 1 || read(*(int *)pipe, &byte, 1) != 1;
}

/* The first probe has timed the child's first read, and that time must not serve its second. */
TEST(a_call_from_before_the_probe_has_none)
{
	int ends[2];
	pid_t child;

	NEED_OWN_EVENTS();
	probes_reset();
	must(pipe(ends));
	ASSERT_EQ(0, probes("kept=sysret:umask $duration\nfirst=sysret:read $duration\n"));
	child = spawn(read_twice, ends);
	while (!file_has(text("/proc/%d/stat", child), ") S "))
		usleep(1000);
	ASSERT_EQ(0, probes("-first\nreads=sysret:read if $pid == %d\n", child));
	must(write(ends[1], "x", 1));
	while (!stats("reads").admitted || !file_has(text("/proc/%d/stat", child), ") S "))
		usleep(1000);

	ASSERT_EQ(0, probes("p=sysret:read $duration if $pid == %d\n"
			    "q=sysret:read if $pid == %d && $duration > 0\n", child, child));
	trace_start("p");
	must(write(ends[1], "x", 1));
	ASSERT_EQ(0, reap(child));
	EXPECT_STREQ("duration=(fault)", traced());
	EXPECT_EQ(1, stats("q").missed);
}

SELFTEST_MAIN(modules_load)
