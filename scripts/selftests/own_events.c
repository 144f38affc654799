// SPDX-License-Identifier: GPL-2.0
/* A probe's own trace event, swguard:NAME_hit: its users, its bytes, its call chains, its life. */

#include <sys/utsname.h>

#include "fixtures.h"

FIXTURE_EACH_LISTED()

#define KPROBE		(&sources[SWGUARD_KIND_KPROBE])
#define SYSCALL		(&sources[SWGUARD_KIND_SYSCALL])
#define INSTANCE	TRACING "/instances/second"

/* Make "p" the only probe. */
#define DEFINE(source, fields)							\
do {										\
	NEED_OWN_EVENTS();							\
	probes_reset();								\
	ASSERT_EQ(0, probes("p=%s %s", fact_targets[(source)->kind], fields));	\
} while (0)

/* Where the event's format says that a field is. */
static size_t offset_of(const char *field)
{
	const char *line = strstr(read_file(event_file("p", "format")), text(" %s;", field));

	must(line ? 0 : -ENOENT);
	return atoi(strstr(line, "offset:") + strlen("offset:"));
}

/* Check a field of a raw entry, and then clear it. */
static bool take(char *entry, size_t offset, const void *value, size_t size)
{
	bool right = !memcmp(entry + offset, value, size);

	memset(entry + offset, 0, size);
	return right;
}

TEST_F(each, gives_perf_the_fields_that_its_format_names_and_no_stale_byte)
{
	struct swg_facts dirt = { .numbers = { -1ULL } };
	struct sample sample;
	char *entry = (char *)&sample.record;
	struct ring ring;
	uint32_t place;

	DEFINE(SOURCE, "a=$arg2:u8 n=+0($arg1):s64 s=+56($arg1):string b=$arg3:u16");
	ring = ring_on_self(own_event("p", PERF_SAMPLE_IP | PERF_SAMPLE_RAW), 4);
	memset(dirt.texts[0], 0xff, 200);
	for_each_level(level) {
		dirt.level = level;
		NEED(!show(SOURCE, dirt), "this machine cannot enter that level");
		ASSERT_EQ(1, ring_drain(&ring));
		must(SHOW(SOURCE, .numbers = { 5 }, .level = level, .texts = { "text\0hidden" }));
		ASSERT_TRUE(ring_next(&ring, &sample));

		memcpy(&place, entry + offset_of("s"), sizeof(place));
		EXPECT_EQ(sizeof("text"), place >> 16);
		EXPECT_TRUE(take(entry, place & 0xffff, "text", sizeof("text")));
		memset(entry + offset_of("s"), 0, sizeof(place));
		EXPECT_TRUE(take(entry, offset_of("a"), &(uint8_t){ 2 }, 1));
		EXPECT_TRUE(take(entry, offset_of("n"), &(u64){ 5 }, 8));
		EXPECT_TRUE(take(entry, offset_of("b"), &(uint16_t){ 3 }, 2));
		EXPECT_TRUE(take(entry, offset_of("level"), &(uint8_t){ level }, 1));
		EXPECT_TRUE(take(entry, offset_of("addr"), &sample.ip, 8));
		for (size_t i = offset_of("a"); i < sample.raw_size; i++) {
			ASSERT_EQ(0, entry[i])
				TH_LOG("at byte %zu", i);
		}
	}
}

/* Fields that are all arguments take a way of their own, to perf and another to tracefs alone. */
TEST_F(each, gives_arguments_alone_to_tracefs_and_to_perf)
{
	struct sample sample;
	char *entry = (char *)&sample.record;
	struct ring ring;

	DEFINE(SOURCE, "a=$arg2:u8 n=$arg3:s64 self=$arg1:u8 b=$arg4:x16 c=$arg2:s32 d=$arg1:u8");
	trace_start("p");
	for_each_level(level) {
		const char *line;

		NEED(!SHOW(SOURCE, .level = level), "this machine cannot enter that level");
		line = trace_take();
		EXPECT_EQ(1, occurrences(line, "a=2 n=3 self=")) TH_LOG("%s", line);
		EXPECT_EQ(1, occurrences(line, " b=0x4 c=2 d="));
		EXPECT_EQ(1, occurrences(line, text(" level=%s addr=", level_names[level])));
	}
	EXPECT_EQ(SOURCE->levels, stats("p").admitted);

	/* The upper bytes of $arg1 must show in none of the holes. */
	ring = ring_on_self(own_event("p", PERF_SAMPLE_IP | PERF_SAMPLE_RAW), 4);
	must(SHOW(SOURCE));
	must(write_file(event_file("p", "enable"), "0"));
	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ(1, occurrences(trace_take(), " addr="));
	EXPECT_TRUE(take(entry, offset_of("a"), &(uint8_t){ 2 }, 1));
	EXPECT_TRUE(take(entry, offset_of("n"), &(u64){ 3 }, 8));
	EXPECT_TRUE(take(entry, offset_of("b"), &(uint16_t){ 4 }, 2));
	EXPECT_TRUE(take(entry, offset_of("c"), &(uint32_t){ 2 }, 4));
	EXPECT_TRUE(take(entry, offset_of("addr"), &sample.ip, 8));
	EXPECT_TRUE(take(entry, offset_of("d"), entry + offset_of("self"), 1));
	entry[offset_of("self")] = 0;
	for (size_t i = offset_of("a"); i < sample.raw_size; i++) {
		ASSERT_EQ(0, entry[i])
			TH_LOG("at byte %zu", i);
	}
}

/* The chain of a sample of our PMU begins at the probed place: tools.sh checks that. */
TEST_F(each, has_the_call_chain_of_a_pmu_sample_in_both_trace_events)
{
	const u64 type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	static struct sample pmu, other;
	struct ring rings[3];
	struct utsname machine;

	DEFINE(SOURCE, "a=$arg2");
	rings[0] = ring_on_self(sampling("p", 1, type), 4);
	rings[1] = ring_on_self(own_event("p", type), 4);
	rings[2] = ring_on_self(own_event("swguard", type), 4);
	must(SHOW(SOURCE));
	must(uname(&machine));
	ASSERT_TRUE(ring_next(&rings[0], &pmu));
	for (int i = 1; i < 3; i++) {
		ASSERT_TRUE(ring_next(&rings[i], &other));
		EXPECT_EQ(pmu.ip, other.ip);
		/* At a function's entry, the chain can begin just after ftrace's call. */
		EXPECT_GT(16, other.chain[1] - pmu.ip);
		/* On arm64 these two kinds have our frames in their chains, and those differ. */
		if (!strcmp(machine.machine, "aarch64") &&
		    (SOURCE->kind == SWGUARD_KIND_TRACEPOINT ||
		     SOURCE->kind == SWGUARD_KIND_FUNCTION))
			continue;
		ASSERT_EQ(pmu.chain_length, other.chain_length);
		EXPECT_EQ(0, memcmp(pmu.chain, other.chain, 8 * pmu.chain_length));
	}
}

TEST(ftraces_stack_of_a_kprobe_begins_at_the_probed_place)
{
	char *lines;

	DEFINE(KPROBE, "a=$arg2");
	trace_start("p");
	must(write_file(TRACING "/options/stacktrace", "1"));
	must(SHOW(KPROBE));
	must(write_file(event_file("swguard", "enable"), "1"));
	must(SHOW(KPROBE));
	must(write_file(TRACING "/options/stacktrace", "0"));
	lines = trace_take();
	EXPECT_EQ(3, occurrences(lines, "<stack trace>\n => swg_show_facts")) TH_LOG("%s", lines);
}

TEST(each_trace_instance_has_its_own_switch_and_filter)
{
	DEFINE(SYSCALL, "n=+0($arg1):u8");
	must(mkdir(INSTANCE, 0700));
	must(write_file(INSTANCE "/events/swguard/p_hit/filter", "n > 1"));
	must(write_file(INSTANCE "/events/swguard/p_hit/enable", "1"));
	trace_start("p");
	for (int n = 1; n <= 3; n++)
		must(SHOW(SYSCALL, .numbers = { n }));
	EXPECT_EQ(3, occurrences(trace_take(), "\n"));
	must(write_file(event_file("p", "enable"), "0"));
	must(SHOW(SYSCALL, .numbers = { 4 }));
	EXPECT_STREQ("", trace_take());
	EXPECT_EQ(3, occurrences(read_file(INSTANCE "/trace"), "p_hit: "));
	EXPECT_EQ(-EBUSY, probes("-p"));
	must(rmdir(INSTANCE));
	must(SHOW(SYSCALL));
	EXPECT_EQ(0, probes("-p"));
}

static void expect_busy(struct __test_metadata *_metadata)
{
	const char *listing = read_file(PROBES);
	long id = read_number(event_file("p", "id"));

	EXPECT_EQ(-EBUSY, probes("-p"));
	EXPECT_EQ(-EBUSY, probes("-*\nnew=syscall:umask a=$arg1\np=syscall:umask b=$arg1\n"));
	EXPECT_EQ(-EAGAIN, unload("swguard"));
	EXPECT_STREQ(listing, read_file(PROBES));
	EXPECT_EQ(id, read_number(event_file("p", "id")));
	EXPECT_EQ(-ENOENT, read_number(event_file("new", "id")));
	EXPECT_LT(0, read_number(event_file("idle", "id")));
}

TEST(an_event_in_use_keeps_its_probe_and_the_module)
{
	int fd;

	DEFINE(SYSCALL, "n=+0($arg1):u8");
	ASSERT_EQ(0, probes("idle=syscall:umask a=$arg1"));
	must(unload("swg_client"));

	trace_start("p");
	expect_busy(_metadata);
	must(write_file(event_file("p", "enable"), "0"));

	must(write_file(event_file("p", "trigger"), "traceoff if n == 9"));
	expect_busy(_metadata);
	must(write_file(event_file("p", "trigger"), "!traceoff"));

	fd = event_on_self(own_event("p", 0));
	expect_busy(_metadata);
	close(fd);

	fd = event_on_self(counting("p", 0));
	expect_busy(_metadata);
	close(fd);

	/* An open file of the event does not count as a use, and must survive the unloading. */
	fd = must(open(event_file("p", "enable"), O_RDONLY));
	EXPECT_EQ(0, unload("swguard"));
	EXPECT_NE(0, access(TRACING "/events/swguard/p_hit", F_OK));
	EXPECT_EQ(-1, read(fd, alloca(64), 64));
}

TEST(a_replaced_probe_gets_a_new_event_and_its_old_entries_keep_their_fields)
{
	char *lines;

	DEFINE(SYSCALL, "n=+0($arg1)");
	trace_start("p");
	must(SHOW(SYSCALL, .numbers = { 0xfff0fff0 }));
	must(write_file(event_file("p", "enable"), "0"));
	ASSERT_EQ(0, probes("-p\np=syscall:getppid s=+56($arg1):string\n"));
	must(write_file(event_file("p", "enable"), "1"));
	must(SHOW(SYSCALL, .texts = { "new" }));
	lines = trace_take();
	EXPECT_EQ(0, strncmp("n=0xfff0fff0 ", lines, 13)) TH_LOG("%s", lines);
	EXPECT_NE(NULL, strstr(lines, "\ns=\"new\" "));
}

TEST(removing_a_probe_leaves_the_entries_of_others)
{
	long id;

	DEFINE(SYSCALL, "n=+0($arg1):u8");
	ASSERT_EQ(0, probes("gone=syscall:umask m=$arg1"));
	must(load("swg_adopter", ""));
	id = read_number(event_file("gone", "id"));
	must(mkdir(INSTANCE, 0700));
	must(write_file(INSTANCE "/events/swguard/enable", "1"));
	must(write_file(INSTANCE "/events/swguard/swguard_hit/enable", "0"));
	trace_start("gone");
	trace_start("typed");
	trace_start("p");
	must(SHOW(SYSCALL, .numbers = { 42 }));
	must(write_file(TRACING "/events/swguard/enable", "0"));
	must(write_file(INSTANCE "/events/swguard/enable", "0"));

	ASSERT_EQ(0, probes("-gone"));
	/* The kernel clears the buffers that it has marked whenever a module goes. */
	must(unload("swg_adopter"));
	EXPECT_TRUE(file_has(TRACING "/trace", "p_hit: n=42 "));
	EXPECT_TRUE(file_has(INSTANCE "/trace", "p_hit: n=42 "));

	/* The id waits for a probe with the same name and fields. */
	ASSERT_EQ(0, probes("other=syscall:umask m=$arg1\ngone=syscall:umask m=$arg1\n"));
	EXPECT_EQ(id, read_number(event_file("gone", "id")));

	/* The ids go with swguard, so then the entries have to. */
	modules_unload();
	EXPECT_FALSE(file_has(TRACING "/trace", "] "));
	EXPECT_FALSE(file_has(INSTANCE "/trace", "] "));
	must(rmdir(INSTANCE));
}

TEST(no_eprobe_can_hold_on_to_the_event)
{
	int fd;

	DEFINE(SYSCALL, "n=$arg1");
	fd = must(open(TRACING "/dynamic_events", O_WRONLY | O_APPEND));
	EXPECT_GT(0, dprintf(fd, "e:held swguard.p_hit\n"));
}

/*
 * Debian's 6.1 reads freed memory if "format" is opened, and read after its event has been removed.
 * That is so for its own kprobe events too.
 */
static int toggle_events(void *unused)
{
	for (;;) {
		long id = read_number(event_file("p", "id"));
		struct perf_event_attr attr = {
			.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT, .config = id
		};

		write_file(event_file("p", "enable"), "1");
		SHOW(SYSCALL);
		free(read_file(event_file("p", "format")));
		write_file(event_file("p", "enable"), "0");
		close(event_open(attr, 0, -1));
		usleep(random() % 200000);
	}
	return 0;
}

static int walk_events(void *unused)
{
	for (;;) {
		free(read_file(TRACING "/available_events"));
		free(read_file(TRACING "/trace"));
	}
	return 0;
}

TEST(events_come_and_go_while_others_use_and_list_them)
{
	int replaced = 0, busy = 0, err;
	pid_t toggler, walker;

	DEFINE(SYSCALL, "n=$arg1");
	toggler = spawn(toggle_events, NULL);
	walker = spawn(walk_events, NULL);
	while (replaced < 20 || !busy) {
		err = probes("-p\np=syscall:getppid n=$arg2%s\n", replaced % 2 ? " c=$comm" : "");
		ASSERT_TRUE(!err || err == -EBUSY) TH_LOG("error %d", err);
		replaced += !err;
		busy += !!err;
	}
	EXPECT_TRUE(kill_and_reap(toggler));
	EXPECT_TRUE(kill_and_reap(walker));
	probes_reset();
	EXPECT_EQ(1, occurrences(read_file(TRACING "/available_events"), "swguard:"));
}

SELFTEST_MAIN(modules_load)
