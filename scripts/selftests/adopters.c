// SPDX-License-Identifier: GPL-2.0
/* A module's watched guard and typed probe, as perf and tracefs see them. */

#include "fixtures.h"

#define WHOLE		sizeof(struct swg_typed)
#define UP_TO(member)	offsetof(struct swg_typed, member)
#define NUMBERS		"tiny=-3 serial=9223372036854775808 err=-2 head_len=65535 pointer=0xbeef"
#define ZEROES		"err=0 head_len=0 pointer=0x0 full=\"\" text=\"\""

#define for_each_real_level(level)	for (int level = TASK; level < NR_LEVELS; level++)

#define FIRE_AT(at, ...)							\
do {										\
	int __err = FIRE(.level = at, __VA_ARGS__);				\
										\
	NEED(__err != -EOPNOTSUPP, "this machine cannot enter that level");	\
	ASSERT_EQ(0, __err);							\
} while (0)

#define EXPECT_TRACED(wanted)							\
do {										\
	const char *__lines = trace_take();					\
										\
	EXPECT_EQ(1, occurrences(__lines, "\n"));				\
	EXPECT_EQ(__lines, strstr(__lines, wanted)) TH_LOG("%s", __lines);	\
} while (0)

FIXTURE(adopter) { };

FIXTURE_SETUP(adopter)
{
	probes_reset();
	must(pin(0));
	must(load("swg_adopter", ""));
}

FIXTURE_TEARDOWN(adopter)
{
	write_file(TRACING "/events/swguard/enable", "0");
	unload("swg_adopter");
}

TEST_F(adopter, has_its_gets_counted_and_sampled_at_every_level)
{
	int admitted = event_on_self(counting("watched", 0));
	int refused = event_on_self(counting("watched", REFUSED));
	struct ring ring = ring_on_self(sampling("watched", 2, SAMPLE_BASICS), 4);
	struct sample sample;

	for_each_real_level(level) {
		FIRE_AT(level, .count = 2, .flags = FIRE_REENTER);
		EXPECT_EQ(2, stats("watched").level[level]);
		ASSERT_TRUE(ring_next(&ring, &sample));
		EXPECT_EQ(level, sample.record.level);
		EXPECT_EQ(0, sample.record.size);
		EXPECT_GT(1024, sample.ip - symbol_address("swg_adopter_tick"));
		EXPECT_FALSE(ring_next(&ring, &sample));
	}
	EXPECT_EQ(8, event_count(admitted));
	EXPECT_EQ(8, event_count(refused));
	EXPECT_EQ(8, recursions_total("watched"));
	EXPECT_TRUE(file_has(RECURSIONS, " 2 watched\n"));
	/* The client emitted in the nested firings too, under the adopter's hold. */
	EXPECT_EQ(0, stats("client").refused);
}

/* Of two gets, one is inline, and has to notice by itself that a trace event is on. */
TEST_F(adopter, has_its_gets_traced_when_nothing_else_listens)
{
	trace_start("swguard");
	must(FIRE(.count = 2));
	EXPECT_EQ(2, occurrences(trace_take(), "watched level="));
	must(write_file(event_file("swguard", "enable"), "0"));

	NEED_OWN_EVENTS();
	must(write_file("/sys/module/swg_adopter/parameters/watch_typed", "1"));
	trace_start("typed");
	must(FIRE(.count = 2, .size = WHOLE));
	EXPECT_EQ(2, occurrences(trace_take(), ZEROES));
}

/* With FIRE_RECURSE, every second firing comes while the client holds the shared guard. */
TEST_F(adopter, is_admitted_under_the_shared_guard_but_its_outputs_are_withheld)
{
	struct ring ring = ring_on_self(sampling("watched", 3, SAMPLE_BASICS), 4);
	struct ring live = ring_on_self(counting("watched", LIVE), 0);

	trace_start("swguard");
	must(FIRE(.count = 6, .flags = FIRE_RECURSE));
	EXPECT_EQ(12, stats("watched").admitted);
	EXPECT_EQ(0, stats("watched").refused);
	EXPECT_EQ(12, event_count(ring.fd));
	EXPECT_EQ(12, live.page->offset);
	EXPECT_EQ(2, ring_drain(&ring));
	EXPECT_EQ(6, occurrences(trace_take(), "watched level="));
	EXPECT_EQ(2 + 6, stats("watched").unsampled);
	EXPECT_EQ(6, stats("typed").refused);
}

TEST_F(adopter, shows_its_fields_at_every_level)
{
	u64 faults = totals().faults;

	NEED_OWN_EVENTS();
	trace_start("typed");
	for_each_real_level(level) {
		for (int flags = 0; flags <= FIRE_IN_SCRATCH; flags += FIRE_IN_SCRATCH) {
			FIRE_AT(level, .count = 1, .size = WHOLE, .flags = flags);
			EXPECT_TRACED(text(NUMBERS " %s level=%s addr=swg_",
					   "full=\"full\" text=\"text\"", level_names[level]));
		}
		EXPECT_EQ(2, stats("typed").level[level]);
	}
	EXPECT_EQ(faults, totals().faults);
}

TEST_F(adopter, reads_zero_where_the_data_is_too_short)
{
	NEED_OWN_EVENTS();
	trace_start("typed");
	must(FIRE(.count = 1, .size = UP_TO(text) + 2));
	EXPECT_TRACED(NUMBERS " full=\"full\" text=\"te\" ");
	must(FIRE(.count = 1, .size = UP_TO(head) - 1));
	EXPECT_TRACED("tiny=-3 serial=9223372036854775808 " ZEROES);
	must(FIRE(.count = 1, .size = 0));
	EXPECT_TRACED("tiny=0 serial=0 " ZEROES);
}

TEST_F(adopter, has_its_text_escaped_and_cut)
{
	char many[300] = "";

	NEED_OWN_EVENTS();
	trace_start("typed");
	must(write_file("/sys/module/swg_adopter/parameters/text", "a\"b\nc"));
	must(FIRE(.count = 1, .size = WHOLE));
	EXPECT_TRACED(NUMBERS " full=\"full\" text=\"a\\\"b\\nc\" ");
	must(write_file("/sys/module/swg_adopter/parameters/text", "%s",
			(char *)memset(many, 'x', 256)));
	must(FIRE(.count = 1, .size = WHOLE));
	EXPECT_TRACED(text(NUMBERS " full=\"full\" text=\"%.255s\\...\" ", many));
}

TEST_F(adopter, is_filtered_and_printed_by_stock_perf)
{
	NEED_OWN_EVENTS();
	ASSERT_EQ(0, system(text("perf record -q -g -o /tmp/typed.data -e swguard:typed_hit %s",
				 "--filter 'err < 0 && full == \"full\"' /tests/adopters fire")));
	must(unload("swg_adopter"));
	ASSERT_EQ(0, system("perf script -i /tmp/typed.data >/tmp/typed.txt"));
	EXPECT_EQ(1, occurrences(read_file("/tmp/typed.txt"), "swguard:typed_hit"));
	EXPECT_TRUE(file_has("/tmp/typed.txt", NUMBERS " full=\"full\" text=\"text\" level=task"))
		TH_LOG("%s", read_file("/tmp/typed.txt"));
}

/* This is all that there is on a kernel that lets no module add an event. */
TEST_F(adopter, has_its_data_as_emitted_in_the_record_and_in_swguard_hit)
{
	struct ring ring = ring_on_self(sampling("typed", 1, SAMPLE_BASICS), 4);
	struct sample sample;

	trace_start("swguard");
	for_each_real_level(level) {
		FIRE_AT(level, .count = 1, .size = UP_TO(head));
		ASSERT_TRUE(ring_next(&ring, &sample));
		EXPECT_EQ(UP_TO(head), sample.record.size);
		EXPECT_EQ(-ENOENT, ((struct swg_typed *)sample.record.data)->err);
		EXPECT_EQ(1, occurrences(trace_take(), "data=fd0000000000000080feffffff\n"));
	}
}

TEST_F(adopter, may_go_while_its_event_is_in_use)
{
	struct ring ring;

	NEED_OWN_EVENTS();
	must(unload("swg_adopter"));
	EXPECT_FALSE(own_event_exists("typed"));

	must(load("swg_adopter", ""));
	ring = ring_on_self(own_event("typed", PERF_SAMPLE_RAW), 4);
	trace_start("typed");
	must(write_file(event_file("typed", "trigger"), "traceoff if err == 9"));
	must(FIRE(.count = 1, .size = WHOLE));
	ASSERT_EQ(0, unload("swg_adopter"));
	EXPECT_FALSE(file_has(STATS, "typed"));
	EXPECT_TRACED(NUMBERS);
	EXPECT_EQ(1, event_count(ring.fd));
	must(write_file(event_file("typed", "enable"), "0"));
	ring_close(&ring);
	EXPECT_EQ(-EBUSY, probes("typed=syscall:umask a=$arg1"));
	EXPECT_TRUE(own_event_exists("typed"));
	must(write_file(event_file("typed", "trigger"), "!traceoff"));
	ASSERT_TRUE(own_event_goes("typed"));
	EXPECT_EQ(0, probes("typed=syscall:umask a=$arg1"));
}

TEST_F(adopter, takes_its_event_over_when_it_is_loaded_again)
{
	int fd;

	NEED_OWN_EVENTS();
	fd = event_on_self(own_event("typed", 0));
	trace_start("typed");
	for (int i = 1; i <= 3; i++) {
		must(unload("swg_adopter"));
		log_clear();
		EXPECT_EQ(-EBUSY, load("swg_adopter", "nr_fields=2"));
		EXPECT_LOGGED("had other fields, and its trace event is still in use");
		ASSERT_EQ(0, load("swg_adopter", ""));
		must(FIRE(.count = 1, .size = WHOLE));
		EXPECT_TRACED(NUMBERS);
		EXPECT_EQ(i, event_count(fd));
	}
	close(fd);
	must(write_file(event_file("typed", "enable"), "0"));
	EXPECT_TRUE(own_event_exists("typed"));
	must(unload("swg_adopter"));
	EXPECT_FALSE(own_event_exists("typed"));
	EXPECT_EQ(0, load("swg_adopter", "nr_fields=2"));
}

TEST_F(adopter, leaves_an_event_that_pins_swguard_only_while_it_is_in_use)
{
	NEED_OWN_EVENTS();
	trace_start("typed");
	must(unload("swg_adopter"));
	must(unload("swg_client"));
	EXPECT_EQ(-EAGAIN, unload("swguard"));
	must(write_file(event_file("typed", "enable"), "0"));
	EXPECT_EQ(0, unload("swguard"));
	EXPECT_FALSE(own_event_exists("typed"));
}

/* As "adopters fire", this is the workload of perf. */
int main(int argc, char **argv)
{
	int status;

	if (argc == 2 && !strcmp(argv[1], "fire"))
		return FIRE(.count = 1, .size = WHOLE) ?: FIRE(.count = 1, .size = 1);
	setlinebuf(stdout);
	status = test_harness_run(argc, argv);
	probes_reset();
	return status;
}
