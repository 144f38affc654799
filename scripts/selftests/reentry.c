// SPDX-License-Identifier: GPL-2.0
/* A reentry probe counts each call of a function that is open already, and no other. */

#include "crowd.h"
#include "fixtures.h"
#include "nest.h"

#define ALL	"reentry:swg_nest:swg_nest_*"

#define EXPECT_COUNTS(name, hits, misses)				\
do {									\
	struct stats __row = stats(name);				\
									\
	EXPECT_EQ(hits, __row.admitted);				\
	EXPECT_EQ(misses, __row.missed);				\
	EXPECT_EQ(0, __row.refused);					\
} while (0)

FIXTURE(nested) { };
FIXTURE_TEARDOWN(nested) { }
FIXTURE_SETUP(nested)
{
	probes_reset();
	nest_load();
	log_clear();
}

TEST_F(nested, only_a_call_of_the_same_function_is_a_hit)
{
	ASSERT_EQ(0, probes("p=" ALL));
	ASSERT_EQ(0, play("a)a)ab)b))ba))"));
	EXPECT_COUNTS("p", 0, 0);
	EXPECT_STREQ("", reentry_rows());
	ASSERT_EQ(0, play("babbaa)))b))))aa))"));
	EXPECT_COUNTS("p", 6, 0);
	EXPECT_STREQ("p swg_nest_a task/task 3 3\np swg_nest_b task/task 3 3\n", reentry_rows());
}

TEST_F(nested, has_the_function_the_depth_the_outer_level_and_the_arguments)
{
	char *lines;

	TRACE(ALL, "f=$func:symstr $depth $outer place=$arg2:u8");
	ASSERT_EQ(0, play("ab2baa"));
	lines = trace_take();
	EXPECT_EQ(3, occurrences(lines, " level=hardirq "));
	EXPECT_NE(NULL, strstr(next_line(&lines), "depth=2 outer=0 place=3"));
	EXPECT_EQ(0, strncmp(lines, "f=\"swg_nest_a+0x", 16)) TH_LOG("%s", lines);
	EXPECT_NE(NULL, strstr(next_line(&lines), "depth=2 outer=0 place=4"));
	EXPECT_NE(NULL, strstr(next_line(&lines), "depth=3 outer=2 place=5"));
}

TEST_F(nested, takes_arguments_by_name)
{
	NEED_NAMES();
	TRACE("reentry:swg_nest_a", "place play->script if place > 1");
	ASSERT_EQ(0, play("aaa"));
	EXPECT_STREQ("place=2 script=\"aaa\"", traced());
}

/* The second function has a breakpoint, whose handler x86 runs as an NMI. */
TEST_F(nested, every_level_over_every_lower_one)
{
	const char *letter = kernel_lacks("KRETPROBE_IN_NMI") ? "a" : "au";
	int highest = highest_followed_level();

	optimise_kprobes(false);
	for (; *letter; letter++) {
		const char *function = *letter == 'a' ? "swg_nest_a" : "swg_nest_untraced";
		char expected[1024] = "";

		ASSERT_EQ(0, probes("-*\np=reentry:%s\n", function));
		for (int outer = TASK; outer <= highest; outer++) {
			for (int inner = outer; inner <= highest; inner++) {
				ASSERT_EQ(0, play("%.*s%c%.*s%c", !!outer, &"0123"[outer], *letter,
						  inner > outer, &"0123"[inner], *letter));
				strcat(expected, text("p %s %s/%s 1 2\n", function,
						      level_names[outer], level_names[inner]));
			}
			EXPECT_EQ(outer + 1, stats("p").level[outer]);
		}
		EXPECT_STREQ(expected, reentry_rows());
		EXPECT_EQ(0, stats("p").missed);
	}
	optimise_kprobes(true);
}

TEST_F(nested, an_interrupt_leaves_no_call_behind)
{
	ASSERT_EQ(0, probes("p=" ALL));
	ASSERT_EQ(0, play("1a))2a))a)b2a))a"));
	EXPECT_COUNTS("p", 0, 0);
}

TEST_F(nested, the_rows_have_only_what_the_filter_passes)
{
	ASSERT_EQ(0, probes("other=" ALL " if $level != $outer\n"
			    "deep=" ALL " if $depth > 3\nirq=" ALL " if $outer == hardirq\n"));
	ASSERT_EQ(0, play("aa2aa"));
	EXPECT_STREQ("other swg_nest_a task/hardirq 1 3\ndeep swg_nest_a hardirq/hardirq 1 4\n"
		     "irq swg_nest_a hardirq/hardirq 1 4\n", reentry_rows());
	EXPECT_EQ(2, stats("other").filtered);
}

TEST_F(nested, the_stack_leads_from_the_function_through_its_caller_to_the_outer_call)
{
	char *rest;

	ASSERT_EQ(0, probes("p=reentry:swg_nest_a"));
	ASSERT_EQ(0, play("aba)))aa"));
	rest = strchr(read_file(REENTRIES), '\t');
	ASSERT_NE(NULL, rest);
	EXPECT_EQ(rest, strstr(rest, "\tswg_nest_a+0x"));
	rest = strchr(rest, '\n');
	EXPECT_EQ(rest, strstr(rest, "\n\tswg_play_on+0x"));
	rest = strchr(rest + 1, '\n');
	EXPECT_EQ(rest, strstr(rest, "\n\tswg_nest_b+0x"));
	EXPECT_NE(NULL, strstr(rest, "\n\tswg_nest_a+0x"));
}

TEST_F(nested, perf_counts_and_samples_the_hits)
{
	struct sample sample;
	struct ring ring;
	int in_hardirq;

	must(pin(0));
	ASSERT_EQ(0, probes("p=" ALL));
	ring = ring_on_self(sampling("p", 1, SAMPLE_BASICS), 1);
	in_hardirq = event_on_self(counting("p", LEVEL_MASK(HARDIRQ)));
	ASSERT_EQ(0, play("bb2b"));
	EXPECT_EQ(2, event_count(ring.fd));
	EXPECT_EQ(1, event_count(in_hardirq));
	for (int i = 0; i < 2; i++) {
		ASSERT_TRUE(ring_next(&ring, &sample));
		EXPECT_EQ(SWGUARD_KIND_REENTRY, sample.record.kind);
		EXPECT_EQ(i ? HARDIRQ : TASK, sample.record.level);
		EXPECT_EQ(sizeof(sample.record.args), sample.record.size);
		EXPECT_EQ(i ? 3 : 1, sample.record.args[1]);
		EXPECT_EQ(sample.ip, sample.record.addr);
		EXPECT_GE(4, sample.ip - symbol_address("swg_nest_b"));
	}
}

/* As in the source, a function that ends in a tail call is open until that call returns. */
TEST_F(nested, a_tail_call_keeps_its_caller_open_and_closes_both)
{
	char *lines;

	TRACE("kretprobe:swg_nest_[ta]*", "from=$caller");
	ASSERT_EQ(0, probes("again=" ALL));
	ASSERT_EQ(0, play("ta)"));
	lines = trace_take();
	EXPECT_STREQ(next_line(&lines), next_line(&lines)) TH_LOG("that was no tail call");

	ASSERT_EQ(0, play("ta)a)tb)ta)"));
	EXPECT_COUNTS("again", 0, 0);
	ASSERT_EQ(0, play("ttta)tatb))ata))a"));
	EXPECT_STREQ("again swg_nest_a task/task 1 2\nagain swg_nest_tail task/task 3 3\n",
		     reentry_rows());
}

TEST_F(nested, a_call_stays_open_while_its_task_sleeps_and_migrates)
{
	pid_t child;

	NEED_CPUS(2);
	ASSERT_EQ(0, probes("p=" ALL));
	child = play_until_asleep("azmam)m)a");
	ASSERT_EQ(0, play("a)ma)m2a"));
	EXPECT_COUNTS("p", 0, 0);
	ASSERT_EQ(0, play_the_rest(child));
	EXPECT_COUNTS("p", 1, 0);
}

TEST_F(nested, a_thousand_tasks_in_one_function_are_no_reentry)
{
	ASSERT_EQ(0, probes("p=reentry:swg_sleeper"));
	for (int depth = 1; depth <= 2; depth++) {
		crowd_gather(1000, depth);
		crowd_enter();
		crowd_leave();
		EXPECT_COUNTS("p", 1000 * (depth - 1), 0);
	}
}

static int mark(void *unused)
{
	return play(".") != 0;
}

/* Without KASAN's quarantine, a new task soon gets the task_struct of one that has ended. */
TEST_F(nested, a_new_task_inherits_no_call_from_one_that_has_exited)
{
	ASSERT_EQ(0, probes("p=reentry:do_exit\nin=function:swg_mark within do_exit\n"));
	for (int i = 0; i < 600; i++)
		ASSERT_EQ(0, reap(spawn(mark, NULL)));
	EXPECT_COUNTS("p", 0, 0);
	EXPECT_EQ(600, stats("in").filtered);
}

TEST_F(nested, a_cpu_that_comes_back_has_left_its_idle_loop)
{
	NEED_CPUS(2);
	NEED(config_has("HOTPLUG_CPU"), "the kernel has no CPU hotplug");
	ASSERT_EQ(0, probes("p=reentry:cpu_startup_entry"));
	for (int i = 0; i < 3; i++) {
		must(set_online(1, false));
		must(set_online(1, true));
	}
	EXPECT_COUNTS("p", 0, 0);
}

TEST_F(nested, a_reentry_into_a_call_from_before_the_probe_is_missed)
{
	pid_t child = play_until_asleep("azb)aa)))za)a");

	ASSERT_EQ(0, probes("p=" ALL));
	must(play("w"));
	while (stats("p").admitted < 1 ||
	       read_number("/sys/module/swg_nest/parameters/sleepers") < 1)
		usleep(1000);
	EXPECT_STREQ("p swg_nest_a task/task 1 3\n", reentry_rows());
	ASSERT_EQ(0, play_the_rest(child));
	EXPECT_COUNTS("p", 1, 1);
}

/* The first probe has had the task look at its stack, which it has to do again for the second. */
TEST_F(nested, so_it_is_for_a_second_probe)
{
	pid_t child;

	ASSERT_EQ(0, probes("first=reentry:swg_nest_b"));
	child = play_until_asleep("b)aza");
	ASSERT_EQ(0, probes("second=reentry:swg_nest_a"));
	ASSERT_EQ(0, play_the_rest(child));
	EXPECT_COUNTS("second", 0, 1);
}

TEST_F(nested, calls_outlive_their_probe)
{
	for (int keep = 0; keep < 2; keep++) {
		pid_t child;

		ASSERT_EQ(0, probes("-*\nold=" ALL "\n%s",
				    keep ? "kept=reentry:swg_nest_b\n" : ""));
		child = play_until_asleep("baz))a)bb))aa");
		ASSERT_EQ(0, probes("-old"));
		ASSERT_EQ(0, probes("new=" ALL));
		ASSERT_EQ(0, play_the_rest(child));
		EXPECT_COUNTS("new", 2, 0);
		if (keep)
			EXPECT_COUNTS("kept", 1, 0);
	}
}

TEST_F(nested, the_rows_outlast_their_module_and_go_on_when_it_is_back)
{
	ASSERT_EQ(0, probes("p=" ALL "\nanywhere=reentry:swg_nest_[b]\n"));
	ASSERT_EQ(0, play("aa"));
	ASSERT_EQ(0, unload("swg_nest"));
	EXPECT_STREQ("p swg_nest_a task/task 1 2\n", reentry_rows());
	EXPECT_TRUE(file_has(REENTRIES, "\n\t[unloaded]\n"));
	EXPECT_FALSE(file_has(REENTRIES, "\t0x"));
	EXPECT_TRUE(file_has(PROBES, "# p is waiting for module swg_nest\n"));
	nest_load();
	ASSERT_EQ(0, play("aaabb"));
	EXPECT_STREQ("p swg_nest_a task/task 3 3\np swg_nest_b task/task 1 2\n"
		     "anywhere swg_nest_b task/task 1 2\n", reentry_rows());
	ASSERT_EQ(0, probes("-p\n-anywhere\n"));
	EXPECT_STREQ("", reentry_rows());
}

TEST_F(nested, a_call_inside_a_kprobes_handler_is_missed)
{
	ASSERT_EQ(0, probes("p=reentry:swg_target:swg_[ti][an][rn][ge]*"));
	FIRE_IN_KPROBE();
	EXPECT_COUNTS("p", 0, 2);
	ASSERT_EQ(0, probes("-p"));
	EXPECT_EQ(1, occurrences(log_text(), "probe p has missed calls"));
}

SELFTEST_MAIN(nest_load)
