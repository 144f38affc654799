// SPDX-License-Identifier: GPL-2.0
/* PERF_EVENT_IOC_REFRESH, from the overflow signal's handler. */

#include "fixtures.h"

FIXTURE_EACH()

static int hangups, others;
static bool rearm;

static void on_overflow(int signal, siginfo_t *info, void *context)
{
	__atomic_add_fetch(info->si_code == POLL_HUP ? &hangups : &others, 1, __ATOMIC_RELAXED);
	if (rearm)
		ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1);
}

static struct ring arm(const char *probe, int limit, bool again)
{
	struct perf_event_attr attr = sampling(probe, 1, PERF_SAMPLE_IP);
	struct ring ring;

	attr.disabled = 1;
	ring = ring_on_self(attr, 16);
	hangups = 0;
	others = 0;
	rearm = again;
	event_signal(ring.fd, on_overflow);
	must(ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, limit));
	return ring;
}

/* PREEMPT_RT sends the signal from a thread, so it can trail the hit. */
static bool await(int *signals, int n)
{
	for (int i = 0; i < 2000 && __atomic_load_n(signals, __ATOMIC_RELAXED) < n; i++)
		usleep(5000);
	return *signals == n;
}

TEST_F(each, signals_every_overflow)
{
	struct ring ring = arm(PROBE, 1, true);

	for (int i = 0; i < 1000; i++) {
		HIT(i % SOURCE->levels, 1);
		ASSERT_TRUE(await(&hangups, i + 1))
			TH_LOG("%d signals for %d hits", hangups, i + 1);
	}
	EXPECT_EQ(0, others);
	EXPECT_EQ(1000, ring_drain(&ring));
	EXPECT_EQ(1000, event_count(ring.fd));
}

/* With neither a limit nor a wakeup of its own, only O_ASYNC makes a sample send a signal. */
TEST(an_event_without_a_limit_signals_every_sample)
{
	struct ring ring = ring_on_self(sampling("client", 1, PERF_SAMPLE_IP), 16);

	others = 0;
	event_signal(ring.fd, on_overflow);
	for (int i = 1; i <= 5; i++) {
		must(hit(CLIENT, TASK, 1));
		ASSERT_TRUE(await(&others, i));
	}
	EXPECT_EQ(5, ring_drain(&ring));
}

TEST_F(each, never_overshoots_its_limit)
{
	for_each_level(level) {
		struct ring ring;

		HIT(level, 1);
		ring = arm(PROBE, 3, false);
		/* No system call is made with interrupts off. */
		if (SOURCE->levels > 1)
			must(FIRE(.level = level, .count = 100, .flags = FIRE_IRQS_OFF));
		else
			HIT(level, 100);
		EXPECT_TRUE(await(&hangups, 1));
		EXPECT_EQ(3, ring_drain(&ring));
		EXPECT_EQ(3, event_count(ring.fd));
		ring_close(&ring);
	}
}

/* The leader's last sample disables the whole group. */
TEST_F(each, has_a_member_count_the_hit_that_ends_its_leaders_limit)
{
	struct perf_event_attr attr = sampling(PROBE, 10, 0);
	int leader, member;

	attr.disabled = 1;
	leader = event_on_self(attr);
	member = must(event_open_with(sampling(PROBE, 1, 0), 0, -1, leader, 0));
	must(ioctl(leader, PERF_EVENT_IOC_REFRESH, 1));
	HIT(TASK, 10);
	/* On PREEMPT_RT a thread may disable the group. */
	usleep(100000);
	HIT(TASK, 90);
	EXPECT_EQ(10, event_count(leader));
	EXPECT_EQ(10, event_count(member));
}

TEST(page_faults_signal_every_overflow)
{
	char *pages = mmap(NULL, 1000 * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ring ring;
	int before;

	madvise(pages, 1000 * 4096, MADV_NOHUGEPAGE);
	ASSERT_EQ(0, probes("fault=kprobe:handle_mm_fault"));
	/* Let the handler, and the code below, take their own faults first. */
	must(mlockall(MCL_CURRENT));
	munlock(pages, 1000 * 4096);
	must(madvise(pages, 1000 * 4096, MADV_DONTNEED));
	ring = arm("fault", 1, true);
	usleep(50000);
	before = hangups;
	for (int i = 0; i < 1000; i++) {
		pages[i * 4096] = 1;
		ASSERT_TRUE(await(&hangups, before + i + 1));
	}
	rearm = false;
	must(ioctl(ring.fd, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_EQ(before + 1000, event_count(ring.fd));
	EXPECT_EQ(0, others);
}

SELFTEST_MAIN(sources_add)
