// SPDX-License-Identifier: GPL-2.0
/* "within" passes a hit only while a call of its functions is open in that task and level. */

#include "fixtures.h"
#include "nest.h"

#define KPROBES	"/sys/kernel/debug/kprobes/list"
#define MARKS	"function:swg_mark place=$arg2:u8 "

/* The places in their scripts of the hits that have been traced. */
static const char *places(void)
{
	static char all[256];
	char *lines = trace_take();
	const char *line;

	for (*all = '\0'; *(line = next_line(&lines));)
		strcat(all, text("%s%s", *all ? " " : "", line + strlen("place=")));
	return all;
}

FIXTURE_EACH_LISTED()

TEST_F(each, passes_or_filters_a_hit_at_every_level)
{
	int levels = SOURCE->levels > 1 ? highest_followed_level() + 1 : 1, fd;

	probes_reset();
	ASSERT_EQ(0, probes("in=%s within swg_fire_here\nout=%s within swg_nest_a\n",
			    SOURCE->target, SOURCE->target));
	fd = event_on_self(counting("in", 0));
	for (int level = TASK; level < levels; level++) {
		HIT(level, 2);
		EXPECT_EQ(SOURCE->levels > 1 ? 2 : 0, stats("in").level[level]);
	}
	EXPECT_EQ(stats("in").admitted, event_count(fd));
	EXPECT_EQ(2 * levels, stats("in").admitted + stats("in").filtered);
	EXPECT_EQ(2 * levels, stats("out").filtered);
	EXPECT_EQ(0, stats("out").admitted + stats("out").missed + stats("in").missed);
}

FIXTURE(scope) { };
FIXTURE_TEARDOWN(scope) { }
FIXTURE_SETUP(scope)
{
	probes_reset();
	nest_load();
	log_clear();
}

TEST_F(scope, lasts_from_the_entry_to_the_return)
{
	TRACE(MARKS, "within swg_nest_a");
	ASSERT_EQ(0, play(".a.b.).a.).).b.a.)."));
	EXPECT_STREQ("2 4 6 8 10 16", places());
	EXPECT_EQ(4, stats("p").filtered);
}

TEST_F(scope, is_a_glob_and_comes_before_the_filter)
{
	TRACE(MARKS, "within swg_nest:swg_nest_[bu]* if place != 3");
	ASSERT_EQ(0, play("a.b..)u.)."));
	EXPECT_STREQ("4 7", places());
	EXPECT_EQ(3, stats("p").filtered);
}

TEST_F(scope, is_of_one_level)
{
	optimise_kprobes(false);
	TRACE(MARKS, "within swg_nest_[au]*");
	ASSERT_EQ(0, play("a.1.a.2.u.).).).).)2.a.)."));
	EXPECT_STREQ("1 5 9 13 17 22", places());
	optimise_kprobes(true);
}

TEST_F(scope, is_of_one_task_wherever_that_runs)
{
	pid_t child;

	NEED_CPUS(2);
	TRACE(MARKS, "within swg_nest_a");
	child = play_until_asleep("az.m.)m.");
	ASSERT_EQ(0, play(".m."));
	ASSERT_EQ(0, play_the_rest(child));
	EXPECT_STREQ("2 4", places());
}

TEST_F(scope, covers_a_tail_call)
{
	TRACE(MARKS, "within swg_nest_tail");
	ASSERT_EQ(0, play("ta.).t.."));
	EXPECT_STREQ("2 6", places());
}

/* More scopes than there are bits for them, and each probe has a write of its own. */
TEST_F(scope, is_not_anothers)
{
	for (int i = 0; i < 17; i++)
		ASSERT_EQ(0, probes("p%d=function:swg_mark within swg_nest_%c", i, i ? 'b' : 'a'));
	ASSERT_EQ(0, play(".a.)b.."));
	for (int i = 0; i < 17; i++) {
		EXPECT_EQ(i ? 2 : 1, stats(text("p%d", i)).admitted)
			TH_LOG("p%d", i);
	}
}

/* The kernel runs the hooks of one function in the order in which they came. */
TEST_F(scope, leaves_out_the_entry_and_the_return_of_its_own_call)
{
	static const char * const kinds[] = { "function", "kprobe", "kretprobe", "reentry" };

	for (int round = 0; round < 2; round++) {
		probes_reset();
		if (round)
			ASSERT_EQ(0, probes("early=kprobe:swg_nest_b"));
		ASSERT_EQ(0, probes("glob=function:swg_nest_[a] within swg_nest_a"));
		for (int i = 0; i < ARRAY_SIZE(kinds); i++)
			ASSERT_EQ(0, probes("%s=%s:swg_nest_a within swg_nest_a\n", kinds[i],
					    kinds[i]));
		ASSERT_EQ(0, play("a)aa))a2a"));
		EXPECT_EQ(1, stats("glob").admitted);
		for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
			EXPECT_EQ(1, stats(kinds[i]).admitted)
				TH_LOG("%s", kinds[i]);
		}
	}
}

TEST_F(scope, has_a_call_from_before_the_probe)
{
	pid_t child;

	ASSERT_EQ(0, probes("older=function:swg_mark within swg_nest_b"));
	child = play_until_asleep(".az.2.)b.)).b.");
	ASSERT_EQ(0, probes("marks=function:swg_mark within swg_nest_a\n"
			    "calls=kprobe:swg_nest_b within swg_nest_a\n"
			    "own=kprobe:swg_nest_b within swg_nest_b\n"));
	ASSERT_EQ(0, play_the_rest(child));
	EXPECT_EQ(2, stats("marks").admitted);
	EXPECT_EQ(3, stats("marks").filtered);
	EXPECT_EQ(1, stats("calls").admitted);
	EXPECT_EQ(0, stats("own").admitted);
}

/* The client fires again while it holds the guard, from swg_inner(). */
TEST_F(scope, decides_before_the_guard_does)
{
	NEED_TRACEPOINTS();
	ASSERT_EQ(0, probes("in=function:swg_inner within swg_target\n"
			    "out=function:swg_inner within swg_nest_a\n"));
	must(FIRE(.count = 1, .flags = FIRE_RECURSE));
	EXPECT_EQ(1, stats("in").refused);
	EXPECT_EQ(0, stats("out").refused);
	EXPECT_EQ(2, stats("out").filtered);
}

TEST_F(scope, says_when_it_could_not_follow_a_call)
{
	ASSERT_EQ(0, probes("p=function:swg_inner within swg_target"));
	FIRE_IN_KPROBE();
	EXPECT_EQ(1, stats("p").missed);
}

TEST_F(scope, is_shared_by_the_probes_of_one_write_until_the_last_goes)
{
	ASSERT_EQ(0, probes("syscall:getp* within swg_nest_a\n"
			    "p=function:swg_mark within swg_nest_a\n"));
	EXPECT_EQ(1, occurrences(read_file(KPROBES), "swg_nest_a"));
	ASSERT_EQ(0, probes("-syscall_*"));
	ASSERT_EQ(0, play("a.)."));
	EXPECT_EQ(1, stats("p").admitted);
	ASSERT_EQ(0, probes("-p"));
	EXPECT_STREQ("", read_file(KPROBES));
}

TEST_F(scope, waits_for_its_module_and_follows_it)
{
	ASSERT_EQ(0, unload("swg_nest"));
	ASSERT_EQ(0, probes("p=function:memdup_user_nul within swg-nest:swg_nest_write"));
	EXPECT_TRUE(file_has(PROBES, "# p is waiting for module swg_nest\n"));
	for (int i = 1; i <= 2; i++) {
		nest_load();
		EXPECT_FALSE(file_has(PROBES, "# p "));
		ASSERT_EQ(0, play("a"));
		ASSERT_EQ(0, unload("swg_nest"));
		EXPECT_EQ(i, stats("p").admitted);
	}
}

TEST_F(scope, is_listed_and_tells_two_probes_apart)
{
	const char *listing;

	ASSERT_EQ(0,
		  probes("p = function:swg_mark\tWithin swg_nest :swg_nest_a n=$arg2 IF n>1\r\n"
			 "q=function:swg_mark within [s]wg_nest_a\n"));
	listing = read_file(PROBES);
	EXPECT_NE(NULL, strstr(listing,
			       "p=function:swg_mark within swg_nest:swg_nest_a n=$arg2 if n>1\n"
			       "q=function:swg_mark within [s]wg_nest_a\n")) TH_LOG("%s", listing);
	EXPECT_EQ(0, probes("%s", listing));
	EXPECT_EQ(0, probes("p=function:swg_mark n=$arg2 within swg-nest:swg_nest_a if n > 1"));
	EXPECT_EQ(-EEXIST,
		  probes("p=function:swg_mark n=$arg2 within swg_nest:swg_nest_b if n > 1"));
	EXPECT_EQ(-EEXIST, probes("p=function:swg_mark n=$arg2 if n > 1"));
	EXPECT_EQ(-EEXIST, probes("q=function:swg_mark"));
	EXPECT_EQ(-ENOENT, probes("r=function:swg_mark within swg_nest_b\n"
				  "s=syscall:read within nonesuch*\n"));
	EXPECT_STREQ(listing, read_file(PROBES));
	EXPECT_EQ(0, occurrences(read_file(KPROBES), "swg_nest_b"));
}

SELFTEST_MAIN(nest_load)
