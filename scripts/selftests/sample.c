// SPDX-License-Identifier: GPL-2.0
/* Sampling: periods, addresses, call chains and losses. */

#include <sched.h>

#include "fixtures.h"

FIXTURE_EACH()

TEST_F(each, takes_one_sample_a_period_across_context_switches)
{
	static const u64 types[] = { 0, PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ, SAMPLE_BASICS };
	struct sample sample;

	for (int t = 0; t < 3; t++) {
		struct ring ring = ring_on_self(sampling(PROBE, 7, types[t]), 4);
		u64 hits = 0, samples = 0;

		for_each_level(level) {
			for (int i = 0; i < 6; i++) {
				HIT(level, 3);
				hits += 3;
				usleep(1);
				while (ring_next(&ring, &sample)) {
					samples++;
					if (types[t] & PERF_SAMPLE_PERIOD)
						EXPECT_EQ(7, sample.period);
					if (types[t] & PERF_SAMPLE_READ)
						EXPECT_EQ(7 * samples, sample.value);
				}
				ASSERT_EQ(hits / 7, samples);
			}
		}
		EXPECT_EQ(hits, event_count(ring.fd));
		ring_close(&ring);
	}
}

TEST_F(each, stays_exact_when_levels_nest)
{
	struct ring every = ring_on_self(sampling(PROBE, 1, SAMPLE_BASICS), 512);
	struct ring third = ring_on_self(sampling(PROBE, 3, PERF_SAMPLE_PERIOD), 64);
	u64 fired = fired_total(), hits = 0, samples[2] = { }, intrusions = totals().intrusions;
	struct stats before = stats(PROBE);

	must(FIRE(.count = 10, .flags = FIRE_NEST));
	noise_start();
	while (SOURCE->levels > 1 ? totals().intrusions < intrusions + 100 : hits < 300) {
		HIT(TASK, 100);
		hits += 100;
		samples[0] += ring_drain(&every);
		samples[1] += ring_drain(&third);
	}
	noise_stop();

	/* The noise also lands on other tasks. */
	if (SOURCE->levels > 1)
		EXPECT_EQ(fired_total() - fired, stats_since(PROBE, before).admitted +
			  stats_since(PROBE, before).refused + stats_since(PROBE, before).missed);
	EXPECT_EQ(event_count(every.fd), event_count(third.fd));
	EXPECT_EQ(event_count(every.fd) + event_count(third.fd) / 3,
		  samples[0] + ring_drain(&every) + samples[1] + ring_drain(&third) +
		  stats_since(PROBE, before).unsampled);
}

TEST_F(each, follows_a_new_period_and_a_level_mask)
{
	struct perf_event_attr attr = sampling(PROBE, 100, PERF_SAMPLE_PERIOD);
	int top = SOURCE->levels - 1;
	struct sample sample;
	struct ring ring;

	attr.config1 = LEVEL_MASK(top);
	ring = ring_on_self(attr, 1);
	HIT(top, 50);
	must(ioctl(ring.fd, PERF_EVENT_IOC_PERIOD, &(u64){ 4 }));
	for_each_level(level)
		HIT(level, 3);
	EXPECT_EQ(0, ring_drain(&ring));
	HIT(top, 1);
	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ(4, sample.period);
	HIT(top, 8);
	EXPECT_EQ(2, ring_drain(&ring));
	EXPECT_EQ(62, event_count(ring.fd));
}

TEST_F(each, sampled_by_frequency_has_periods_that_add_up)
{
	struct perf_event_attr attr = sampling(PROBE, 200, PERF_SAMPLE_PERIOD);
	u64 hits = 0, sum = 0, longest = 0, end = now_ns() + 300000000;
	struct stats before = stats(PROBE);
	struct sample sample;
	struct ring ring;

	attr.freq = 1;
	ring = ring_on_self(attr, 16);
	/* Go on until perf has raised the period, or until the periods are far behind the hits. */
	while (now_ns() < end || (longest < 2 && hits - sum < 1000000)) {
		for_each_level(level)
			HIT(level, 32);
		hits += 32 * SOURCE->levels;
		while (ring_next(&ring, &sample)) {
			sum += sample.period;
			longest = sample.period > longest ? sample.period : longest;
		}
	}
	EXPECT_EQ(hits, event_count(ring.fd));
	EXPECT_LE(sum, hits);
	/* The period under way ends with the next sample, and then the two are equal. */
	for (; !ring_next(&ring, &sample); hits++)
		HIT(TASK, 1);
	EXPECT_EQ(hits, sum + sample.period);
	EXPECT_EQ(0, stats_since(PROBE, before).unsampled);
}

TEST_F(each, accounts_for_what_a_small_buffer_loses)
{
	struct ring ring = ring_on_self(sampling(PROBE, 1, SAMPLE_BASICS), 1);
	u64 samples;

	for_each_level(level)
		HIT(level, 200);
	samples = ring_drain(&ring);
	HIT(TASK, 1);	/* perf reports a loss with the next record that fits */
	samples += ring_drain(&ring);
	EXPECT_LT(0, ring.lost);
	EXPECT_EQ(200 * SOURCE->levels + 1, samples + ring.lost);
}

static int hit_nine(void *source)
{
	return hit(source, TASK, 9);
}

TEST_F(each, is_sampled_in_a_child_with_its_own_remainder)
{
	struct perf_event_attr attr = sampling(PROBE, 4, PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD);
	struct sample sample;
	struct ring ring;
	int samples = 0;
	pid_t child;

	/* Without an event that is not inherited, perf hands the child the parent's own event. */
	event_on_self(counting("client", 0));
	attr.inherit = 1;
	ring = ring_map(must(event_open(attr, 0, 0)), attr.sample_type, 1);
	child = spawn(hit_nine, (void *)SOURCE);
	ASSERT_EQ(0, reap(child));
	for (; ring_next(&ring, &sample); samples++) {
		EXPECT_EQ(child, sample.tid);
		EXPECT_EQ(4, sample.period);
	}
	EXPECT_EQ(2, samples);
	EXPECT_EQ(9, event_count(ring.fd));
}

/* perf holds its own recursion context while it outputs one of the kernel's events. */
TEST(a_sample_that_perf_cannot_take_is_unsampled)
{
	struct perf_event_attr attr = kernel_tracepoint("syscalls/sys_enter_getppid");
	struct ring theirs, ours;

	attr.sample_period = 1;
	ASSERT_EQ(0, probes("output=function:perf_output_end"));
	ours = ring_on_self(sampling("output", 1, PERF_SAMPLE_PERIOD), 1);
	theirs = ring_on_self(attr, 1);
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 25);
	EXPECT_EQ(25, ring_drain(&theirs));
	EXPECT_EQ(0, ring_drain(&ours));
	EXPECT_EQ(25, event_count(ours.fd));
	EXPECT_EQ(25, stats("output").unsampled);
	ring_close(&ours);
	ASSERT_EQ(0, probes("-output"));
}

/* While perf moves events on or off a CPU it has their PMU disabled, and may drop samples. */
TEST(samples_due_while_perf_schedules_are_accounted_for)
{
	struct ring ring;

	NEED(!kernel_lacks("MODULE_KPROBES_TEXT"), "on this kernel no kprobe may go in swguard.ko");
	ASSERT_EQ(0, probes("timing=kprobe:swguard_pmu_add"));
	ring = ring_on_self(sampling("timing", 1, PERF_SAMPLE_PERIOD), 16);
	for (int i = 0; i < 3; i++)
		event_on_self(counting("client", 0));
	for (int i = 0; i < 20; i++)
		usleep(1);
	must(ioctl(ring.fd, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_LT(0, event_count(ring.fd));
	EXPECT_EQ(event_count(ring.fd), ring_drain(&ring) + stats("timing").unsampled);
	/* Where perf would drop them, a sample that we write ourselves must not get through. */
	if (symbol_find("perf_pmu_enabled"))
		EXPECT_EQ(event_count(ring.fd), stats("timing").unsampled);
	ring_close(&ring);
	ASSERT_EQ(0, probes("-timing"));
}

static int hit_forty(void *unused)
{
	for (int i = 0; i < 8; i++) {
		must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 5));
		sched_yield();
	}
	return 0;
}

/* Returns how many samples 100 children take, each of which is due 10. */
static u64 samples_of_children(struct __test_metadata *_metadata)
{
	struct perf_event_attr attr = sampling("sc", 4, 0);
	pid_t children[10];
	struct ring ring;
	u64 samples;

	attr.inherit = 1;
	ring = ring_map(must(event_open(attr, 0, 0)), 0, 8);
	for (int round = 0; round < 10; round++) {
		for (int i = 0; i < 10; i++)
			children[i] = spawn(hit_forty, NULL);
		for (int i = 0; i < 10; i++)
			EXPECT_EQ(0, reap(children[i]));
	}
	EXPECT_EQ(100 * 40, event_count(ring.fd));
	samples = ring_drain(&ring);
	ring_close(&ring);
	return samples;
}

/*
 * Between two tasks that have inherited the same events, perf swaps the events in place
 * of switching them. A remainder so changes hands, and may end with its new owner.
 */
TEST(children_lose_only_the_remainders_that_perf_swaps)
{
	u64 samples;

	must(pin(0));
	samples = samples_of_children(_metadata);
	EXPECT_GE(1000, samples);
	EXPECT_LE(1000 - 100, samples);
	/* perf swaps nothing if the parent has an event that is not inherited. */
	event_on_self(counting("client", 0));
	EXPECT_EQ(1000, samples_of_children(_metadata));
}

static void sample_inside(struct __test_metadata *_metadata, struct perf_event_attr outer)
{
	static const char * const targets[] = {
		"function:perf_output_sample", "function:perf_output_begin_forward",
		"kprobe:perf_output_sample",
	};
	u64 type = outer.sample_type;

	for (int i = 0; i < 2 * ARRAY_SIZE(targets); i++) {
		struct perf_event_attr attr = kernel_tracepoint("swguard/swguard_hit");
		struct ring theirs, ours;
		u64 samples = 0, kept;

		/* 5.10 compiles perf's core without ftrace. */
		if (i < 2 && !file_has(TRACING "/available_filter_functions", "perf_output_sample"))
			continue;
		ASSERT_EQ(0, probes("inside=%s", targets[i / 2]));
		attr.sample_period = 1;
		attr.sample_type = type;
		ours = ring_on_self(i % 2 ? attr : sampling("inside", 1, type), 16);
		theirs = ring_on_self(outer, 16);
		must(ioctl(theirs.fd, PERF_EVENT_IOC_ENABLE, 0));
		while (samples < 20)
			samples += ring_drain(&theirs);
		must(ioctl(theirs.fd, PERF_EVENT_IOC_DISABLE, 0));
		samples += ring_drain(&theirs);
		kept = ring_drain(&ours);
		EXPECT_EQ(0, theirs.torn + ours.torn) TH_LOG("%s", targets[i / 2]);
		EXPECT_EQ(samples, kept + stats("inside").unsampled);
		ring_close(&theirs);
		ring_close(&ours);
		ASSERT_EQ(0, probes("-inside"));
	}
}

/*
 * The samples of cpu-clock and of a hardware counter take no recursion context, and share a
 * call-chain buffer with ours. Of the emulated machines, only arm64 has a counter.
 */
TEST(a_sample_inside_perfs_own_leaves_that_whole)
{
	struct perf_event_attr outer = {
		.size = sizeof(outer), .type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK, .sample_period = 4000000, .disabled = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
	};
	int counter;

	sample_inside(_metadata, outer);
	outer.type = PERF_TYPE_HARDWARE;
	outer.config = PERF_COUNT_HW_CPU_CYCLES;
	outer.sample_period = 40000000;
	counter = event_open(outer, 0, -1);
	if (counter < 0)
		return;
	close(counter);
	TH_LOG("and inside the samples of a cycle counter");
	sample_inside(_metadata, outer);
}

/* The stack of such an interrupt has perf's frames too, but those of another level. */
TEST(an_interrupt_that_lands_in_perfs_sample_is_sampled)
{
	u64 type = PERF_SAMPLE_CALLCHAIN, samples = 0, unsampled = stats("client").unsampled;
	struct perf_event_attr attr = kernel_tracepoint("syscalls/sys_enter_getppid");
	struct ring theirs, ours = ring_on_self(sampling("client", 1, type), 64);

	attr.sample_period = 1;
	attr.sample_type = type;
	theirs = ring_on_self(attr, 16);
	must(pin(0));
	noise_start();
	while (samples < 400) {
		hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 100);
		ring_drain(&theirs);
		samples += ring_drain(&ours);
	}
	noise_stop();
	EXPECT_EQ(unsampled, stats("client").unsampled);
}

/*
 * Frame pointers skip the caller of a function that is interrupted before it has made its frame.
 * A breakpoint does that every time, and x86 runs its handler as an NMI. arm64 runs it at the
 * level of perf's sample, where perf's recursion context withholds ours.
 */
TEST(a_hit_in_the_prologue_of_perfs_software_sample_is_sampled)
{
	struct perf_event_attr attr = kernel_tracepoint("syscalls/sys_enter_getppid");
	struct ring ours;
	int offset = 0;
#ifdef __x86_64__
	u64 nested = 10;
#else
	u64 nested = 0;
#endif

	optimise_kprobes(false);
	/* A kprobe on ftrace's call site is no breakpoint, so find the instruction after it. */
	if (file_has(TRACING "/available_filter_functions", "__perf_event_overflow"))
		offset = 5;
	while (probes("inside=kprobe:__perf_event_overflow+%d", offset))
		ASSERT_GT(16, ++offset);
	attr.sample_period = 1;
	event_on_self(attr);
	ours = ring_on_self(sampling("inside", 1, PERF_SAMPLE_CALLCHAIN), 16);
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 10);
	EXPECT_EQ(10, stats("inside").level[TASK]);
	EXPECT_EQ(nested, ring_drain(&ours));
	EXPECT_EQ(10 - nested, stats("inside").unsampled);
	ring_close(&ours);
	EXPECT_EQ(0, probes("-inside"));
	optimise_kprobes(true);
}

/* Opening an event has perf take the others off the CPU, and put them back, by IPI. */
static int keep_opening(void *parent)
{
	struct perf_event_attr attr = sampling("client", 1000000, 0);

	must(pin(1));
	for (int i = 0; i < 150; i++) {
		attr.pinned = i % 2;
		close(must(event_open(attr, (long)parent, -1)));
	}
	return 0;
}

TEST(relinking_under_a_hit_counts_it_once)
{
	struct ring rings[3];
	u64 hits = 0, samples[3] = { };
	pid_t opener;

	NEED_CPUS(2);
	must(pin(0));
	for (int i = 0; i < 3; i++)
		rings[i] = ring_on_self(sampling("client", 2 + i, 0), 4);
	opener = spawn(keep_opening, (void *)(long)getpid());
	while (!has_ended(opener)) {
		must(hit(CLIENT, TASK, 600));
		hits += 600;
		for (int i = 0; i < 3; i++)
			samples[i] += ring_drain(&rings[i]);
	}
	EXPECT_LT(0, hits);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(hits, event_count(rings[i].fd));
		EXPECT_EQ(hits / (2 + i), samples[i]);
	}
}

/* perf adds these events in another order than that of their ranks, and not all at once. */
TEST(many_events_on_one_probe_each_see_every_hit)
{
	enum { LEADERS = 20, EVENTS = 3 * LEADERS };
	u64 expected[EVENTS] = { };
	bool is_on[EVENTS];
	int fds[EVENTS];

	must(pin(0));
	for (int i = 0; i < EVENTS; i++) {
		struct perf_event_attr attr = sampling("sc", 1000 + i, 0);
		int leader = i % LEADERS;

		attr.pinned = i < LEADERS && i % 3 == 1;
		fds[i] = must(event_open_with(attr, leader % 4 ? 0 : -1, leader % 2 ? -1 : 0,
					      i < LEADERS ? -1 : fds[leader], 0));
		is_on[i] = true;
	}
	for (int round = 0; round < 100; round++) {
		int one = random() % EVENTS;

		is_on[one] = !is_on[one];
		must(ioctl(fds[one],
			   is_on[one] ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
		if (round % 2)
			usleep(1);
		must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 1));
		for (int i = 0; i < EVENTS; i++)
			expected[i] += is_on[i] && is_on[i % LEADERS];
	}
	for (int i = 0; i < EVENTS; i++) {
		EXPECT_EQ(expected[i], event_count(fds[i]))
			TH_LOG("event %d", i);
	}
}

SELFTEST_MAIN(sources_add)
