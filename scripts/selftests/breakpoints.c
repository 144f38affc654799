// SPDX-License-Identifier: GPL-2.0
/* A kprobe's hit has the level of the probed code, whether the kprobe is a breakpoint or a jump. */

#include "fixtures.h"

#define KPROBES	"/sys/kernel/debug/kprobes/list"

FIXTURE(untraced) { };
FIXTURE_VARIANT(untraced) { bool jump; };
FIXTURE_VARIANT_ADD(untraced, breakpoint) { false };
FIXTURE_VARIANT_ADD(untraced, jump) { true };

FIXTURE_SETUP(untraced)
{
	NEED(!variant->jump || config_has("OPTPROBES"), "the kernel makes no kprobe a jump");
	probes_reset();
	must(pin(0));
	optimise_kprobes(variant->jump);
	must(probes("plain=kprobe:swg_untraced"));
	must(probes("p=kprobe:swg_untraced n=$arg1:u8 c=$comm if n < 9"));
	for (int i = 0; variant->jump && i < 600 && !file_has(KPROBES, "[OPTIMIZED]"); i++)
		usleep(100000);
	ASSERT_EQ(variant->jump, file_has(KPROBES, "[OPTIMIZED]"));
}

FIXTURE_TEARDOWN(untraced)
{
	optimise_kprobes(true);
}

#define FIRE_AT(at, ...)							\
	NEED(FIRE(.level = at, __VA_ARGS__) != -EOPNOTSUPP, "this machine cannot enter that level")

TEST_F(untraced, counts_at_the_level_of_the_probed_code)
{
	for (int level = TASK; level < NR_LEVELS; level++) {
		int fd = event_on_self(counting("plain", LEVEL_MASK(level)));

		FIRE_AT(level, .count = 1 + level);
		EXPECT_EQ(1 + level, event_count(fd));
		EXPECT_EQ(1 + level, stats("plain").level[level]);
		EXPECT_EQ(1 + level, stats("p").level[level]);
	}
	must(FIRE(.count = 5, .flags = FIRE_IRQS_OFF));
	EXPECT_EQ(1 + 5, stats("plain").level[TASK]);
}

TEST_F(untraced, has_that_level_in_records_and_entries)
{
	struct ring ring = ring_on_self(sampling("plain", 1, SAMPLE_BASICS), 1);
	struct sample sample;

	trace_start(has_own_events() ? "p" : "swguard");
	for (int level = TASK; level < NR_LEVELS; level++) {
		FIRE_AT(level, .count = 1);
		ASSERT_TRUE(ring_next(&ring, &sample));
		EXPECT_EQ(level, sample.record.level);
		EXPECT_NE(NULL, strstr(trace_take(), text(" level=%s ", level_names[level])));
	}
}

TEST_F(untraced, is_refused_under_a_hold_of_that_level)
{
	for (int level = TASK; level < NR_LEVELS; level++) {
		int fd = event_on_self(counting("plain", REFUSED | LEVEL_MASK(level)));

		FIRE_AT(level, .count = 1, .flags = FIRE_RECURSE);
		EXPECT_EQ(1, event_count(fd));
	}
	EXPECT_EQ(NR_LEVELS, stats("plain").admitted);
}

TEST_F(untraced, refuses_a_probe_on_what_its_output_calls)
{
	struct ring ring = ring_on_self(sampling("plain", 1, 0), 1);

	ASSERT_EQ(0, probes("inside=function:perf_output_end"));
	must(FIRE(.count = 3));
	EXPECT_EQ(3, ring_drain(&ring));
	EXPECT_EQ(3, stats("inside").refused);
	EXPECT_EQ(0, stats("inside").admitted);
}

SELFTEST_MAIN(modules_load)
