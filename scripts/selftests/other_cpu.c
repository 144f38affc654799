// SPDX-License-Identifier: GPL-2.0
/* swguard's lock-free code: a hit stands at each instruction, while another CPU uses the probe. */

#include "fixtures.h"
#include "live_reader.h"
#include "sweeps.h"

/* These leave the client out, so that a firing is short. */
FIXTURE(other_cpu) { };

FIXTURE_SETUP(other_cpu)
{
	must(unload("swg_client"));
}

FIXTURE_TEARDOWN(other_cpu)
{
	must(load("swg_client", ""));
}

#define NEED_OTHER_CPU()	do { NEED_CPUS(2); NEED_TRACEPOINTS(); } while (0)

static u64 hits_before, seen;

static bool add_probe(void)
{
	hits_before = stats("tp").admitted;
	return !probes("doomed=tracepoint:swg_tick c=$comm if c == 'sweep/runner'");
}

static bool remove_probe(void)
{
	return !probes("-doomed");
}

static bool neighbour_counted_once(void)
{
	return stats("tp").admitted == hits_before + 1;
}

/* KASAN would see the hit use a hook or a probe that has been freed, and so fail the trial. */
TEST_F(other_cpu, removes_a_probe_in_the_middle_of_its_hit)
{
	const struct script script = { add_probe, remove_probe, neighbour_counted_once };
	struct swg_sweep found;

	NEED_OTHER_CPU();
	found = sweep_with(script, BY_CPU);
	ASSERT_SWEPT(found);
}

/* They are on the probe's list in the reverse order. The one in the middle comes and goes. */
static struct ring rings[3];
static u64 counts[3];

static void open_live_events(int n)
{
	for (int i = 0; i < n; i++)
		rings[i] = ring_map(must(event_open(counting("tp", LIVE), -1, 0)), 0, 0);
}

static bool note_counts(void)
{
	for (int i = 0; i < 3 && rings[i].page; i++)
		counts[i] = event_count(rings[i].fd);
	return true;
}

static bool delete_event(void)
{
	return !ioctl(rings[1].fd, PERF_EVENT_IOC_DISABLE, 0);
}

static bool add_event(void)
{
	return !ioctl(rings[1].fd, PERF_EVENT_IOC_ENABLE, 0);
}

static bool begin_with_event(void)
{
	return add_event() && note_counts();
}

static bool begin_without_event(void)
{
	return delete_event() && note_counts();
}

static bool delete_and_add_event(void)
{
	return delete_event() && add_event();
}

/* The event that came or went may have the hit or not. */
static bool no_event_miscounted(void)
{
	for (int i = 0; i < 3; i++) {
		u64 hits = event_count(rings[i].fd) - counts[i];

		if (i == 1 ? hits > 1 : hits != 1 || live_read(rings[i].page) != counts[i] + 1)
			return false;
	}
	return true;
}

/* perf does both by IPI, which the subject takes where it stands. */
TEST_F(other_cpu, deletes_or_adds_an_event_in_the_middle_of_a_hit)
{
	const struct script scripts[] = {
		{ begin_with_event, delete_event, no_event_miscounted },
		{ begin_without_event, add_event, no_event_miscounted },
		{ begin_with_event, delete_and_add_event, no_event_miscounted },
	};

	NEED_OTHER_CPU();
	open_live_events(3);
	for (int i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct swg_sweep found = sweep_with(scripts[i], BY_CPU);

		ASSERT_SWEPT(found);
	}
}

static unsigned int times_seen[2];

static bool read_page(void)
{
	seen = live_read(rings[0].page) - counts[0];
	return seen <= 1;
}

static bool page_has_the_hit(void)
{
	times_seen[seen & 1]++;
	return live_read(rings[0].page) == counts[0] + 1;
}

TEST_F(other_cpu, reads_the_live_page_in_the_middle_of_a_hit)
{
	struct swg_sweep found;

	NEED_OTHER_CPU();
	open_live_events(1);
	found = sweep_with((struct script){ note_counts, read_page, page_has_the_hit }, BY_CPU);
	ASSERT_SWEPT(found);
	EXPECT_LT(20, times_seen[0]);
	EXPECT_LT(20, times_seen[1]);
}

static void prepare(void)
{
	sweeps_load();
	if (!source_unavailable(&sources[SWGUARD_KIND_TRACEPOINT]))
		must(probes("tp=tracepoint:swg_tick"));
}

SELFTEST_MAIN(prepare)
