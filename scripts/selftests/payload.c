// SPDX-License-Identifier: GPL-2.0
/* Records in PERF_SAMPLE_RAW, and the trace event. */

#include <stddef.h>
#include <sys/param.h>

#include "fixtures.h"

FIXTURE_EACH()

#define HEADER	offsetof(struct swguard_record, data)

static bool padding_is_clean(const struct sample *sample)
{
	const char *raw = (const char *)&sample->record;
	size_t end = HEADER + sample->record.size;

	if (sample->raw_size < end || sample->raw_size > end + 7)
		return false;
	while (end < sample->raw_size)
		if (raw[end++])
			return false;
	/* perf's trace entry takes 8 or 12 bytes. */
	return !memcmp(sample->record.reserved + 12, "\0\0\0", 4);
}

TEST_F(each, has_its_facts_in_the_record)
{
	struct perf_event_attr attr = sampling(PROBE, 3, SAMPLE_BASICS);
	static const u64 args[] = { 0, 2, 16, 0, 4, 5 };
	pid_t parent = getppid();
	struct ring ring = ring_on_self(attr, 4);
	struct sample sample;
	struct swguard_record *record = &sample.record;

	/* Leave something in the buffers that must not come out again. */
	for_each_level(level) {
		HIT(level, 3);
		must(FIRE(.level = level, .count = 3, .size = 2048));
	}
	ring_drain(&ring);

	for_each_level(level) {
		HIT(level, 3);
		ASSERT_TRUE(ring_next(&ring, &sample));
		EXPECT_EQ(getpid(), sample.pid);
		EXPECT_EQ(SWGUARD_RECORD_VERSION, record->version);
		EXPECT_EQ(SOURCE->kind, record->kind);
		EXPECT_EQ(level, record->level);
		EXPECT_EQ(0, record->flags);
		EXPECT_EQ(attr.config, record->probe);
		EXPECT_EQ(sample.ip, record->addr);
		EXPECT_TRUE(padding_is_clean(&sample));
		switch (SOURCE->kind) {
		case SWGUARD_KIND_CREATED:
			EXPECT_EQ(16, record->size);
			EXPECT_EQ(2, record->data[0]);
			EXPECT_TRUE(data_is_whole(record));
			break;
		case SWGUARD_KIND_TRACEPOINT:
			EXPECT_EQ(0, record->size);
			break;
		case SWGUARD_KIND_KPROBE:
		case SWGUARD_KIND_FUNCTION:
			ASSERT_EQ(sizeof(args), record->size);
			EXPECT_EQ(0, memcmp(args, record->args, sizeof(args)));
			break;
		case SWGUARD_KIND_KRETPROBE:
			EXPECT_EQ(3, record->retval);
			break;
		case SWGUARD_KIND_SYSCALL:
			EXPECT_EQ(SYS_getppid, record->syscall.nr);
			EXPECT_EQ(0, memcmp(args, record->syscall.args, sizeof(args)));
			EXPECT_GT(64, record->addr - (uintptr_t)syscall);
			break;
		case SWGUARD_KIND_SYSRET:
			EXPECT_EQ(SYS_getppid, record->sysret.nr);
			EXPECT_EQ(parent, record->sysret.ret);
		}
	}
}

TEST(data_of_any_size_and_place_arrives_and_leaves_the_scratch_alone)
{
	static const struct { int size, offset, flags;
	} cases[] = {
		{ 0 },
		{ 1 },
		{ 5, 3 },
		{ 1023, 1025 },
		{ 1024 },
		{ 1024, 1024 },
		{ 1025 },
		{ 2048 },
		{ 100, 1948 },
		{ 1024, 0, FIRE_OWN_DATA },
		{ 2048, 0, FIRE_OWN_DATA },
	};
	struct ring ring = ring_on_self(sampling("client", 1, PERF_SAMPLE_RAW), 4);
	u64 faults = totals().faults;
	struct sample sample;

	for (int level = 0; level < NR_LEVELS; level++) {
		for (int i = 0; i < ARRAY_SIZE(cases); i++) {
			__u8 first = swg_data_byte(0, level, cases[i].offset);
			bool cut = cases[i].size > SWGUARD_DATA_MAX;

			NEED(!FIRE(level, 1, cases[i].flags | FIRE_VERIFY, cases[i].size,
				   cases[i].offset),
			     "this machine cannot enter that level");
			ASSERT_TRUE(ring_next(&ring, &sample));
			EXPECT_EQ(MIN(cases[i].size, SWGUARD_DATA_MAX), sample.record.size);
			EXPECT_EQ(cut * SWGUARD_RECORD_CUT, sample.record.flags);
			if (cases[i].flags)
				first = OWN_FIRST_BYTE;
			if (cases[i].size)
				EXPECT_EQ(first, sample.record.data[0]);
			EXPECT_TRUE(data_is_whole(&sample.record));
			EXPECT_TRUE(padding_is_clean(&sample));
		}
	}
	EXPECT_EQ(faults, totals().faults);
}

TEST(interrupts_into_a_half_written_buffer_leave_both_payloads_whole)
{
	struct ring ring = ring_on_self(sampling("client", 1, PERF_SAMPLE_RAW), 32);
	int by_level[NR_LEVELS] = { };
	u64 faults = totals().faults;
	struct sample sample;

	must(FIRE(.count = 10, .flags = FIRE_NEST | FIRE_VERIFY, .size = 1000));
	while (ring_next(&ring, &sample)) {
		by_level[sample.record.level]++;
		EXPECT_EQ(1000, sample.record.size);
		EXPECT_TRUE(data_is_whole(&sample.record));
	}
	EXPECT_EQ(faults, totals().faults);
	EXPECT_EQ(10, by_level[TASK]);
	EXPECT_EQ(config_has("PREEMPT_RT") ? 0 : 10, by_level[SOFTIRQ]);
	EXPECT_EQ(10, by_level[HARDIRQ]);
	EXPECT_EQ(hit(CLIENT, NMI, 1) ? 0 : 10, by_level[NMI]);
}

TEST(each_kind_shows_in_trace_pipe)
{
	static char trace[1 << 16];
	int pipe = must(open(TRACING "/trace_pipe", O_RDONLY | O_NONBLOCK));
	size_t len = 0;
	ssize_t n;

	NEED(!hit(CLIENT, NMI, 1), "this machine has no NMI to ask for");
	must(write_file(TRACING "/events/swguard/swguard_hit/enable", "1"));
	for (int level = 0; level < NR_LEVELS; level++)
		must(FIRE(.level = level, .count = 1, .size = 3));
	must(FIRE(.count = 1, .size = 2000));
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 1);
	must(write_file(TRACING "/events/swguard/swguard_hit/enable", "0"));
	while ((n = read(pipe, trace + len, sizeof(trace) - len - 1)) > 0)
		len += n;

	for_each_source(source)
		for (int level = 0; level < source->levels && !source_unavailable(source); level++)
			EXPECT_NE(NULL, strstr(trace, text(": %s level=%s addr=", source->name,
							   level_names[level])));
	EXPECT_NE(NULL, strstr(trace, " data=000102\n"));
	EXPECT_NE(NULL, strstr(trace, "client level=task cut addr=swg_client_tick+"));
	EXPECT_NE(NULL, strstr(trace, "kp level=task addr=swg_target+"));
	EXPECT_NE(NULL, strstr(trace, " ret=1 args={} "));
	EXPECT_NE(NULL,
		  strstr(trace, text(" nr=%d ret=0 args={0x0,0x0,0x10,0x0,0x4,0x5}", SYS_getppid)));
	EXPECT_NE(NULL, strstr(trace, text(" nr=%d ret=%d ", SYS_getppid, getppid())));
}

/* perf.data files hold these. A change here needs a new version, and a way to read the old. */
TEST(version_1_has_not_moved)
{
	EXPECT_EQ(16, offsetof(struct swguard_record, version));
	EXPECT_EQ(18, offsetof(struct swguard_record, kind));
	EXPECT_EQ(19, offsetof(struct swguard_record, level));
	EXPECT_EQ(20, offsetof(struct swguard_record, flags));
	EXPECT_EQ(24, offsetof(struct swguard_record, probe));
	EXPECT_EQ(28, offsetof(struct swguard_record, size));
	EXPECT_EQ(32, offsetof(struct swguard_record, addr));
	EXPECT_EQ(40, HEADER);
	EXPECT_EQ(48, offsetof(struct swguard_record, syscall.args));
	EXPECT_EQ(48, offsetof(struct swguard_record, sysret.ret));
}

SELFTEST_MAIN(sources_add)
