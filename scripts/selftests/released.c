// SPDX-License-Identifier: GPL-2.0
/* What the users of each release have stored. The files in released/ are unchanged from then. */

#include "fixtures.h"

/* That release's structure, beside today's. */
#undef _SWGUARD_RECORD_H
#define swguard_record	record_v1
#include "released/0.1.0/record.h"
#undef swguard_record

FIXTURE_EACH()

/* For the second hit of hit(). */
static bool payload_is_right(const struct record_v1 *record)
{
	switch (record->kind) {
	case SWGUARD_KIND_SYSCALL:
		return record->syscall.nr == SYS_getppid && record->syscall.args[5] == 5;
	case SWGUARD_KIND_SYSRET:
		return record->sysret.nr == SYS_getppid && record->sysret.ret == getppid();
	case SWGUARD_KIND_KRETPROBE:
		return record->retval == 2;
	case SWGUARD_KIND_CREATED:
		return record->size == 16 && record->data[0] == 1;
	case SWGUARD_KIND_TRACEPOINT:
		return !record->size;
	default:
		return record->args[1] == 1 && record->args[5] == 5;
	}
}

TEST_F(each, has_records_that_a_version_1_reader_understands)
{
	struct perf_event_attr attr = sampling(PROBE, 2, SAMPLE_BASICS);
	struct ring ring = ring_on_self(attr, 1);
	struct record_v1 record;
	struct sample sample;

	HIT(TASK, 2);
	ASSERT_TRUE(ring_next(&ring, &sample));
	memcpy(&record, &sample.record, sizeof(record));
	EXPECT_EQ(1, record.version);
	EXPECT_EQ(SOURCE->kind, record.kind);
	EXPECT_EQ(attr.config, record.probe);
	EXPECT_EQ(sample.ip, record.addr);
	EXPECT_TRUE(payload_is_right(&record));
}

/*
 * perf.data carries the offsets, which depend on the kernel. A reader relies on all the rest.
 * Returns how many fields the release had.
 */
static int compare_format(struct __test_metadata *_metadata, const char *probe, const char *saved)
{
	char *now = read_file(event_file(probe, "format")), *then = read_file(saved), *line;
	int fields = 0;

	for (; (line = strsep(&then, "\n")) && *line; fields++) {
		char *name = strsep(&line, ";"), *size = strstr(line, "size:");

		now = strstr(now, text("%s;", name));
		ASSERT_NE(NULL, now) TH_LOG("%s", name);
		now = strstr(now, "size:");
		EXPECT_EQ(0, strncmp(now, size, strcspn(size, ";") + 1));
	}
	return fields;
}

TEST(the_trace_event_has_its_fields)
{
	EXPECT_EQ(11, compare_format(_metadata, "swguard", "/tests/0.1.0/swguard_hit"));
}

TEST(a_saved_list_loads_whole_and_counts)
{
	char *saved = read_file("/tests/0.1.0/probes");

	NEED_TRACEPOINTS();
	probes_reset();
	ASSERT_EQ(0, probes("%s", saved));
	EXPECT_STREQ(saved, read_file(PROBES));
	must(hit(CLIENT, TASK, 3));
	must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 3));
	EXPECT_EQ(3, stats("syscall_getppid").admitted);
	EXPECT_EQ(3, stats("kprobe_swg_target").admitted);
	EXPECT_EQ(3, stats("kretprobe_swg_target").admitted);
	EXPECT_EQ(3, stats("function_swg_inner").admitted);
	EXPECT_EQ(3, stats("tracepoint_swg_tick").admitted);
	probes_reset();
	sources_add();
}

TEST(a_saved_list_with_fields_loads_whole_and_filters)
{
	const char *entry = "n=-1 b=2 mask=0x3 s=\"a \\\"text\\\"\" bad=(fault) at=0x0 level=task ";
	char *saved = read_file("/tests/0.2.0/probes");

	NEED_TRACEPOINTS();
	probes_reset();
	ASSERT_EQ(0, probes("%s", saved));
	EXPECT_STREQ(saved, read_file(PROBES));
	if (has_own_events())
		trace_start("facts");
	for (int n = -1; n < 2; n++) {
		must(SHOW(CLIENT, .numbers = { n }, .result = n, .texts = { "a \"text\"" }));
		must(SHOW(&sources[SWGUARD_KIND_SYSCALL], .numbers = { n }, .texts = { "x.conf" }));
	}
	EXPECT_EQ(1, stats("facts").admitted);
	EXPECT_EQ(2, stats("facts").filtered);
	EXPECT_EQ(1, stats("failed").admitted);
	EXPECT_EQ(3, stats("shown").admitted);
	EXPECT_EQ(2, stats("conf").admitted);
	EXPECT_EQ(3, stats("pasted").admitted);
	if (has_own_events()) {
		EXPECT_EQ(9, compare_format(_metadata, "facts", "/tests/0.2.0/facts_hit"));
		EXPECT_EQ(0, strncmp(entry, trace_take(), strlen(entry)));
	}
	probes_reset();
	sources_add();
}

static char *map_module(const char *name, size_t *size)
{
	int fd = must(open(text("/modules/%s.ko", name), O_RDONLY));

	*size = must(lseek(fd, 0, SEEK_END));
	return mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
}

static bool is_exported(const char *symbol)
{
	const char *entry = text("__ksymtab_%s", symbol);
	size_t size;
	char *image = map_module("swguard", &size);

	return memmem(image, size, entry, strlen(entry) + 1);
}

/* Load swg_adopter, as if its watched get had been built for the layout before today's. */
TEST(a_module_that_was_built_for_another_layout_fails_to_load)
{
	static const char key[] = "__swguard_hit_event_v";
	size_t size, uses = 0;
	char *image = map_module("swg_adopter", &size), *at = image;

	for (; (at = memmem(at, image + size - at, key, strlen(key))); at++, uses++)
		at[strlen(key)]--;
	ASSERT_LT(0, uses);
	EXPECT_EQ(-1, syscall(SYS_init_module, image, size, ""));
	EXPECT_EQ(ENOENT, errno);
	/* The inline code of 0.2.0 used the second export in the key's place. */
	EXPECT_TRUE(is_exported("swguard_get_watched"));
	EXPECT_FALSE(is_exported("__tracepoint_swguard_hit"));
}

SELFTEST_MAIN(sources_add)
