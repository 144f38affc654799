// SPDX-License-Identifier: GPL-2.0
/* SIGKILL ends a long write, which then changes nothing, and ends the wait of those behind it. */

#include "fixtures.h"

#define NR_LINES	400

/* Each line makes ftrace look at the name of every function. */
static int write_long(void *unused)
{
	static char lines[NR_LINES * 32];
	char *end = lines + sprintf(lines, "-kept\n");

	raise(SIGSTOP);
	for (int i = 0; i < NR_LINES; i++)
		end += sprintf(end, "p%d=function:swg_inne[r]\n", i);
	return probes("%s", lines);
}

static int read_one(void *path)
{
	return !read_file(path);
}

static int write_short(void *unused)
{
	return probes("other=syscall:umask\n");
}

static int load_one(void *unused)
{
	return load("swg_a", "");
}

/* Asleep in a way that only a fatal signal could end, for the third look in a row. */
static void await_blocked(pid_t pid)
{
	for (int looks = 0; looks < 3; usleep(50000))
		looks = file_has(text("/proc/%d/stat", pid), ") D ") ? looks + 1 : 0;
}

TEST(a_long_write_and_all_who_wait_for_it_can_be_killed)
{
	const struct { int (*fn)(void *arg); const char *arg; } waiters[] = {
		{ read_one, PROBES }, { read_one, STATS }, { read_one, RECURSIONS },
		{ read_one, REENTRIES }, { write_short }, { load_one },
	};
	const char *listing, *hooked;
	int added, undone;
	pid_t writer;

	must(probes("kept=syscall:getsid\nadded=kprobe:register_ftrace_function\n%s",
		    "undone=kprobe:unregister_ftrace_function\n"));
	listing = read_file(PROBES);
	hooked = read_file(TRACING "/enabled_functions");
	writer = spawn(write_long, NULL);
	must(waitpid(writer, NULL, WUNTRACED));
	added = must(event_open(counting("added", 0), writer, -1));
	undone = must(event_open(counting("undone", 0), writer, -1));
	must(kill(writer, SIGCONT));
	while (event_count(added) < 3)
		usleep(10000);

	for (int i = 0; i < ARRAY_SIZE(waiters); i++) {
		pid_t waiter;

		/* A load that cannot be failed has to wait, or its module would go unprobed. */
		if (waiters[i].fn == load_one && kernel_lacks("ROBUST_NOTIFIERS"))
			continue;
		waiter = spawn(waiters[i].fn, (void *)waiters[i].arg);
		await_blocked(waiter);
		EXPECT_TRUE(kill_and_reap(waiter));
		ASSERT_GT(NR_LINES, event_count(added)) TH_LOG("waiter %d outlasted the write", i);
	}
	EXPECT_TRUE(kill_and_reap(writer));
	EXPECT_GT(NR_LINES, event_count(added));
	/* Undoing is as slow as doing, so the writer must not stay for it. */
	EXPECT_EQ(0, event_count(undone));
	EXPECT_LOGGED("the caller was killed, and nothing has changed");
	EXPECT_STREQ(listing, read_file(PROBES));
	EXPECT_EQ(-ENOENT, read_number(PMU "/events/p0"));
	EXPECT_NE(0, access("/sys/module/swg_a", F_OK));

	/* Any write waits until the hooks have gone. */
	EXPECT_EQ(0, probes("\n"));
	EXPECT_STREQ(hooked, read_file(TRACING "/enabled_functions"));
}

static int write_half_a_line(void *unused)
{
	static const char * const half = "half=syscall:getpid";

	must(write(must(open(PROBES, O_WRONLY)), half, strlen(half)));
	return raise(SIGSTOP);
}

TEST(a_line_that_its_killed_writer_left_unfinished_is_dropped)
{
	pid_t writer = spawn(write_half_a_line, NULL);

	must(waitpid(writer, NULL, WUNTRACED));
	EXPECT_TRUE(kill_and_reap(writer));
	EXPECT_FALSE(file_has(PROBES, "half"));
}

SELFTEST_MAIN(modules_load)
