// SPDX-License-Identifier: GPL-2.0
/* Modules that unload under probes, events, open files and sleeping calls. */

#include <sched.h>

#include "fixtures.h"

static int nothing(void *unused)
{
	return 0;
}

static int stop_then_fork(void *unused)
{
	raise(SIGSTOP);
	return reap(spawn(nothing, NULL));
}

/*
 * Where a task's perf context remembers its first PMU, this would touch freed
 * memory. The task sleeps throughout, because being scheduled in would mend that.
 */
TEST(a_task_that_was_watched_outlives_the_module)
{
	pid_t watched = spawn(stop_then_fork, NULL);

	sources_add();
	must(waitpid(watched, NULL, WUNTRACED));
	close(must(event_open(counting("sc", 0), watched, -1)));
	modules_unload();
	must(kill(watched, SIGCONT));
	EXPECT_EQ(0, reap(watched));
}

TEST(rmmod_fails_under_an_open_event_or_file)
{
	static const char * const files[] = { PROBES, STATS, RECURSIONS };
	struct ring ring;

	sources_add();
	ASSERT_EQ(0, unload("swg_client"));
	for (int i = 0; i < 3; i++) {
		int fd = must(open(files[i], O_RDONLY));

		EXPECT_EQ(-EWOULDBLOCK, unload("swguard"));
		close(fd);
	}
	ring = ring_on_self(sampling("sc", 1, 0), 1);
	EXPECT_EQ(-EWOULDBLOCK, unload("swguard"));
	close(ring.fd);
	EXPECT_EQ(-EWOULDBLOCK, unload("swguard"));	/* the mapping keeps the event */
	ring_close(&ring);
	EXPECT_EQ(0, unload("swguard"));
}

static int sleep_in_target(void *unused)
{
	return target_ioctl(SWG_SLEEP, NULL);
}

TEST(a_kretprobed_call_returns_after_rmmod)
{
	pid_t sleeper;

	modules_load();
	ASSERT_EQ(0, probes("kretprobe:swg_sleeper"));
	sleeper = spawn(sleep_in_target, NULL);
	while (target_ioctl(SWG_SLEEPERS, NULL) < 1)
		usleep(10000);
	EXPECT_EQ(0, unload("swg_client"));
	EXPECT_EQ(0, unload("swguard"));
	must(target_ioctl(SWG_WAKE, NULL));
	EXPECT_EQ(0, reap(sleeper));
}

static int fire_with_interrupts_off(void *unused)
{
	must(pin(1));
	return FIRE(.count = 30000, .flags = FIRE_IRQS_OFF);
}

/* No grace period ends during such a burst. The probes that stay keep the code unpatched. */
TEST(removing_a_probe_waits_for_hits_in_flight)
{
	static const char * const removals[] = { "-b", "-d" };

	NEED_CPUS(2);
	NEED_TRACEPOINTS();
	must(pin(0));
	probes_reset();
	must(probes("a=tracepoint:swg_tick\nb=tracepoint:swg_tick\n"));
	must(probes("c=syscall:umask\nd=syscall:umask\n"));
	for (int i = 0; i < 2; i++) {
		u64 before = fired_total();
		pid_t burst = spawn(fire_with_interrupts_off, NULL);

		/* Not asleep: the other CPU may be the one that keeps time. */
		while (fired_total() == before)
			sched_yield();
		EXPECT_EQ(0, probes("%s", removals[i]));
		EXPECT_EQ(before + 30000, fired_total());
		EXPECT_EQ(0, reap(burst));
	}
}

TEST(events_keep_their_counts_when_a_created_probe_goes)
{
	struct perf_event_attr attr;
	struct ring ring;
	int counter;

	modules_load();
	attr = counting("client", 0);
	attr.inherit = 1;
	counter = event_on_self(attr);
	ring = ring_on_self(sampling("client", 2, 0), 1);
	hit(CLIENT, TASK, 6);
	ASSERT_EQ(0, unload("swg_client"));
	EXPECT_EQ(-ENOENT, read_number(PMU "/events/client"));
	EXPECT_EQ(-EINVAL, event_open(attr, 0, -1));
	EXPECT_EQ(0, reap(spawn(nothing, NULL)));

	modules_load();
	hit(CLIENT, TASK, 6);
	EXPECT_LT(attr.config, read_number(PMU "/events/client"));
	EXPECT_EQ(6, event_count(counter));
	EXPECT_EQ(6, event_count(ring.fd));
	EXPECT_EQ(3, ring_drain(&ring));
}

TEST(probes_go_quiet_with_their_module_and_come_back_with_it)
{
	int fds[NR_SOURCES], wide;

	probes_reset();
	sources_add();
	/* swg_inner() and kernel_restart() both match, so this one stays attached. */
	ASSERT_EQ(0, probes("wide=function:*[gl]_[ir][ne][ns][et][ra]*"));
	wide = event_on_self(counting("wide", 0));
	for_each_source(source)
		if (source->target && !source_unavailable(source))
			fds[source->kind] = event_on_self(counting(source->name, 0));

	for (int round = 1; round <= 3; round++) {
		hit(CLIENT, TASK, 5);
		hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 5);
		ASSERT_EQ(0, unload("swg_client"));
		ASSERT_EQ(0, unload("swg_target"));
		for_each_source(source) {
			if (!source->target || source_unavailable(source))
				continue;
			EXPECT_EQ(5 * round, event_count(fds[source->kind]));
			/* The last round reloads before anybody has asked for the listing. */
			if (round < 3)
				EXPECT_EQ(source->levels > 1,
					  file_has(PROBES, text("# %s is quiet", source->name)));
		}
		if (round < 3) {
			EXPECT_FALSE(file_has(PROBES, "# wide is quiet"));
			EXPECT_EQ(0, probes("%s", read_file(PROBES)));
		}
		modules_load();
		EXPECT_FALSE(file_has(PROBES, "quiet"));
		EXPECT_EQ(5 * round, event_count(wide));
	}
}

TEST(wrong_puts_warn_once_and_change_nothing)
{
	const char *log;

	modules_unload();
	modules_load();
	log_clear();
	must(write_file("/proc/sys/kernel/panic_on_warn", "0"));
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings expected\n"));
	must(FIRE(.count = 1, .flags = FIRE_BAD_PUTS));
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings over\n"));
	must(write_file("/proc/sys/kernel/panic_on_warn", "1"));

	log = log_text();
	EXPECT_EQ(0, totals().faults);
	EXPECT_EQ(0, stats("client").admitted);
	EXPECT_EQ(1, occurrences(log, "put without a hold, in make_bad_puts() at "));
	EXPECT_EQ(1, occurrences(log, "no admitted get returns, in make_bad_puts() at "));
	EXPECT_EQ(1, occurrences(log, "another level's rctx, in make_bad_puts() at "));
	EXPECT_EQ(1, occurrences(log, "no admitted get returns, in make_bad_puts+"));
	EXPECT_EQ(1, occurrences(log, "emit without a hold, in make_bad_puts+"));
	EXPECT_EQ(5, occurrences(log, "WARNING:"));
}

SELFTEST_MAIN(modules_load)
