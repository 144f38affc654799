// SPDX-License-Identifier: GPL-2.0
/*
 * swguard under its own sweep. The subject is one firing of swg_target.ko, with all the hits that
 * it makes, and an interrupt fires again at each instruction.
 */

#include "fixtures.h"
#include "live_reader.h"
#include "sweeps.h"

#define INTERRUPTS	((BY_HARDIRQ | BY_NMI) & strikes_available())

FIXTURE(interrupted) { };
FIXTURE_VARIANT(interrupted) { u64 config1, period; };
FIXTURE_VARIANT_ADD(interrupted, counting) { 0, 0 };
FIXTURE_VARIANT_ADD(interrupted, live) { LIVE, 0 };
FIXTURE_VARIANT_ADD(interrupted, every_hit_sampled) { 0, 1 };
/* A trial makes two hits. So the subject counts down, and the intruder takes the sample. */
FIXTURE_VARIANT_ADD(interrupted, every_second_sampled) { 0, 2 };
FIXTURE_SETUP(interrupted) { NEED_TRACEPOINTS(); }
FIXTURE_TEARDOWN(interrupted) { }

TEST_F(interrupted, a_hit_is_exact_at_every_instruction)
{
	static const char * const probes[] = { "client", "tp" };
	unsigned int strikes = INTERRUPTS;
	u64 fired = fired_total(), samples, torn = 0;
	struct stats before[2] = { stats("client"), stats("tp") };
	struct swg_sweep found;
	struct ring rings[2];
	struct sample sample;

	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = sampling(probes[i], variant->period, SAMPLE_BASICS);

		attr.config1 = variant->config1;
		rings[i] = ring_map(must(event_open(attr, -1, 0)), SAMPLE_BASICS, 4096);
	}
	found = SWEEP("firing", 0, strikes);
	ASSERT_SWEPT(found);

	fired = fired_total() - fired;
	for (int i = 0; i < 2; i++) {
		for (samples = 0; ring_next(&rings[i], &sample); samples++) {
			torn += !data_is_whole(&sample.record) + (sample.period != variant->period);
			torn += sample.record.size != (i ? 0 : sample.record.level ? 16 : 8);
		}
		EXPECT_EQ(fired, stats_since(probes[i], before[i]).admitted);
		EXPECT_EQ(variant->period ? fired / variant->period : 0,
			  samples + stats_since(probes[i], before[i]).unsampled);
		EXPECT_EQ(fired, event_count(rings[i].fd));
	}
	EXPECT_EQ(0, torn + totals().faults);
}

/* The subject fires with a size of 8, and the intruder with a size of 16. */
static bool entry_is_whole(const struct sample *sample)
{
	struct {
		u64 common;
		uint32_t size, n, comm;
		uint16_t unreadable;
		u64 pid;
		uint16_t faults;
		uint8_t level;
	} entry;
	const char *raw = (const char *)&sample->record;

	memcpy(&entry, raw, sizeof(entry));
	return entry.faults == 1 << 3 && !entry.unreadable && !entry.n && entry.pid &&
	       entry.size == (entry.level == TASK ? 8 : 16) &&
	       !strcmp(raw + (entry.comm & 0xffff), "sweep/runner");
}

TEST(fields_and_a_filter_are_exact_with_an_interrupt_at_every_instruction)
{
	unsigned int strikes = INTERRUPTS;
	u64 fired = fired_total(), samples = 0, torn = 0;
	struct swg_sweep found;
	struct sample sample;
	struct stats row;
	struct ring ring;

	NEED_TRACEPOINTS();
	NEED_OWN_EVENTS();
	ASSERT_EQ(0, probes("own=tracepoint:swg_tick %s if %s",
			    "size=$arg3:u32 n=$arg2:u32 c=$comm bad=+0($arg3):u16 pid=$pid",
			    "size == 16 || c == 'sweep/runner' && (n & 2 || !(n & 1))"));
	ring = ring_map(must(event_open(own_event("own", PERF_SAMPLE_RAW), -1, 0)), PERF_SAMPLE_RAW,
			4096);
	/* No fetch of this probe faults, so its string takes the short way into the entry. */
	ASSERT_EQ(0, probes("plain=tracepoint:swg_tick c=$comm n=$arg3:u8 if n & 8"));
	ASSERT_EQ(0, probes("direct=tracepoint:swg_tick n=$arg3:u8 if n & 16"));
	trace_start("direct");
	trace_start("plain");
	found = SWEEP("firing", 0, strikes);
	fired = fired_total() - fired;
	for (; ring_next(&ring, &sample); samples++)
		torn += !entry_is_whole(&sample);

	row = stats("own");
	EXPECT_EQ(fired, row.admitted);
	EXPECT_EQ(fired, samples + row.unsampled);
	EXPECT_EQ(0, torn + row.refused + row.missed + row.filtered);
	ring_close(&ring);
	for (int i = 0; i < 2; i++) {
		row = stats(i ? "plain" : "direct");
		EXPECT_EQ(fired / 2, row.admitted);
		EXPECT_EQ(fired / 2, row.filtered);
	}
	must(write_file(TRACING "/events/swguard/enable", "0"));
	must(probes("-own\n-plain\n-direct\n"));
	ASSERT_SWEPT(found);
}

/*
 * The kernel calls irq_enter_rcu() and irq_exit_rcu() at the level of the code that an interrupt
 * has landed in. A firing here hits probes that only count, in every way that a hit can.
 */
TEST(a_hit_that_only_counts_refuses_no_interrupt_at_any_instruction)
{
	static const char * const lines[] = {
		"in=function:irq_enter_rcu", "out=function:irq_exit_rcu", "fn=function:swg_inner",
		"kp=kprobe:swg_target", "krp=kretprobe:swg_target", "sc=syscall:getppid",
		"few=tracepoint:swg_tick n=$arg3:u8 pid=$pid if n & 8 && pid != 0",
		"odd=tracepoint:swg_tick n=$arg3:u8 if n & 8 && n != 3",
		"sr=sysret:getppid a=$arg1:u8 ret=$retval if a == 0 && ret != 0",
	};
	static const char * const counted[] = {
		"fn", "kp", "krp", "few", "odd", "watched", "typed"
	};
	u64 wrapper = symbol_address("__x64_sys_getppid"), fired = fired_total();
	struct swg_sweep found;
	struct stats row;
	int fd;

	NEED_TRACEPOINTS();
	must(unload("swg_client"));
	must(load("swg_adopter", ""));
	for (int i = 0; i < ARRAY_SIZE(lines); i++)
		ASSERT_EQ(0, probes("%s", lines[i]));
	fd = must(event_open(sampling("fn", 1ULL << 40, SAMPLE_BASICS), -1, 0));
	found = SWEEP("firing", FIRING_GETPPID, BY_HARDIRQ, .address = wrapper);
	fired = fired_total() - fired;

	EXPECT_LE(fired / 2, stats("in").level[TASK]);
	EXPECT_EQ(0, stats("in").refused + stats("out").refused)
	TH_LOG("%s", read_file(RECURSIONS));
	for (int i = 0; i < ARRAY_SIZE(counted); i++) {
		row = stats(counted[i]);
		EXPECT_EQ(fired, row.admitted + row.filtered + row.missed) TH_LOG("%s", counted[i]);
	}
	EXPECT_EQ(fired / 2, stats("sc").admitted);
	EXPECT_EQ(fired / 2, stats("sr").admitted);

	close(fd);
	must(probes("-*\ntp=tracepoint:swg_tick\n"));
	must(unload("swg_adopter"));
	must(load("swg_client", ""));
	ASSERT_SWEPT(found);
}

TEST(a_true_recursion_is_refused_wherever_an_interrupt_lands)
{
	struct stats before = stats("tp");
	struct swg_sweep found;

	NEED_TRACEPOINTS();
	found = SWEEP("firing", FIRE_RECURSE, BY_HARDIRQ);
	ASSERT_SWEPT(found);
	EXPECT_EQ(found.trials, stats_since("tp", before).refused);
	EXPECT_EQ(2 * found.trials, stats_since("tp", before).admitted);
	EXPECT_EQ(0, totals().faults);
}

static struct ring live_ring;
static u64 live_count;

static bool note_page(void)
{
	live_count = live_read(live_ring.page);
	return true;
}

static bool page_has_both_hits(void)
{
	return live_read(live_ring.page) == live_count + 2;
}

/* The count of an interrupt that lands in the publishing must not wait for the next hit. */
TEST(the_live_page_has_an_interrupts_hit_wherever_that_landed)
{
	unsigned int strikes = INTERRUPTS;
	struct swg_sweep found;

	NEED_TRACEPOINTS();
	live_ring = ring_map(must(event_open(counting("tp", LIVE), -1, 0)), 0, 0);
	found = sweep_with((struct script){ note_page, NULL, page_has_both_hits }, strikes);
	ASSERT_SWEPT(found);
}

static void prepare(void)
{
	sweeps_load();
	if (!source_unavailable(&sources[SWGUARD_KIND_TRACEPOINT]))
		must(probes("tp=tracepoint:swg_tick"));
}

SELFTEST_MAIN(prepare)
