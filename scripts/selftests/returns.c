// SPDX-License-Identifier: GPL-2.0
/* A kretprobe follows as many open calls as there are, and knows where each returns to. */

#include "crowd.h"
#include "fixtures.h"

#define KPROBES		"/sys/kernel/debug/kprobes/list"
#define FIRST_POOLS	3072	/* instances, in the two pools that an idle probe has */

static int nr_pools(void)
{
	return occurrences(read_file(KPROBES), "swguard_decoy_traced");
}

TEST(thousands_of_threads_arrive_at_once_and_the_memory_goes_with_them)
{
	struct perf_event_attr attr;
	int fd;

	probes_reset();
	log_clear();
	ASSERT_EQ(0, probes("p=kretprobe:swg_sleeper"));
	EXPECT_EQ(2, nr_pools());
	attr = counting("p", 0);
	fd = must(event_open(attr, -1, 0));
	crowd_gather(FIRST_POOLS + 200, 1);
	crowd_outrank_the_keeper();
	crowd_enter();
	crowd_leave();
	EXPECT_EQ(FIRST_POOLS + 200, event_count(fd));
	EXPECT_EQ(0, stats("p").missed);
	EXPECT_EQ(0, occurrences(log_text(), "swguard: "));

	for (int i = 0; i < 600 && nr_pools() > 2; i++)
		usleep(100000);
	EXPECT_EQ(2, nr_pools());
}

TEST(recursion_outgrows_the_pools_and_each_call_keeps_its_own_arguments)
{
	probes_reset();
	ASSERT_EQ(0, probes("all=kretprobe:swg_sleeper\n%s",
			    "seventh=kretprobe:swg_sleeper n=$arg1 if n == 7\n"));
	crowd_gather(200, 40);
	crowd_enter();
	/* Long enough for the keeper to free any pool that it takes for idle. */
	sleep(4);
	crowd_leave();
	EXPECT_EQ(200 * 40, stats("all").admitted);
	EXPECT_EQ(200, stats("seventh").admitted);
	EXPECT_EQ(200 * 39, stats("seventh").filtered);
}

static int cycle_a_cpu(void *unused)
{
	while (!set_online(1, false) && !set_online(1, true) && access("/tmp/stop", F_OK))
		;
	return set_online(1, true);
}

/* Adding a pool takes the lock under which a CPU goes down. */
TEST(the_pools_grow_while_cpus_come_and_go)
{
	struct stats row;
	pid_t cycler;

	NEED_CPUS(2);
	NEED(config_has("HOTPLUG_CPU"), "the kernel has no CPU hotplug");
	cycler = spawn(cycle_a_cpu, NULL);
	for (int round = 0; round < 3; round++) {
		probes_reset();
		ASSERT_EQ(0, probes("p=kretprobe:swg_sleeper"));
		crowd_gather(100, 60);
		crowd_enter();
		crowd_leave();
		row = stats("p");
		EXPECT_EQ(100 * 60, row.admitted + row.missed);
	}
	close(must(creat("/tmp/stop", 0600)));
	EXPECT_EQ(0, reap(cycler));
	must(unlink("/tmp/stop"));
}

static bool is_logged_soon(const char *words)
{
	for (int i = 0; i < 600 && !strstr(log_text(), words); i++)
		usleep(100000);
	return occurrences(log_text(), words) == 1;
}

/* The pools provide for each thread to have 32 open calls. This one has far more than all need. */
TEST(a_call_that_finds_no_instance_is_counted_and_logged)
{
	const int nr_probes = 400;
	char lines[nr_probes * 32], *end = lines;
	struct stats row;

	probes_reset();
	log_clear();
	for (int i = 0; i < nr_probes; i++)
		end += sprintf(end, "p%d=kretprobe:swg_sleeper\n", i);
	ASSERT_EQ(0, probes("%s", lines));
	must(target_ioctl(SWG_DIVE, NULL));
	row = stats("p0");
	EXPECT_LT(0, row.admitted);
	EXPECT_LT(0, row.missed);
	EXPECT_EQ(SWG_DEPTH_MAX, row.admitted + row.missed);
	EXPECT_TRUE(is_logged_soon("probe p0 has missed calls for lack of an instance"));
	probes_reset();
}

TEST(a_call_inside_a_kprobes_handler_is_counted_and_logged)
{
	probes_reset();
	log_clear();
	ASSERT_EQ(0, probes("p=kretprobe:swg_target"));
	FIRE_IN_KPROBE();
	EXPECT_EQ(1, stats("p").missed);
	EXPECT_TRUE(is_logged_soon("probe p has missed calls inside the handler of a kprobe"));

	/* The count stays once the function's module has gone. */
	ASSERT_EQ(0, unload("swg_client"));
	ASSERT_EQ(0, unload("swg_target"));
	EXPECT_EQ(1, stats("p").missed);
}

TEST(a_call_that_outlives_its_probe_counts_for_no_other)
{
	probes_reset();
	ASSERT_EQ(0, probes("kept=kretprobe:swg_sleeper\nold=kretprobe:swg_sleeper\n"));
	crowd_gather(3, 1);
	crowd_enter();
	ASSERT_EQ(0, probes("-old"));
	ASSERT_EQ(0, probes("new=kretprobe:swg_sleeper"));
	crowd_leave();
	EXPECT_EQ(3, stats("kept").admitted);
	EXPECT_EQ(0, stats("new").admitted);
}

TEST(a_glob_is_one_probe_on_each_function_that_matches_now_or_later)
{
	static const char * const names[] = { "inner", "target", "help" };
	char *lines;

	TRACE("kretprobe:swg_[tih][ane][rnl][gep]*",
	      "f=$func:symstr r=$retval:u8 if $duration < 1000000000000");
	must(FIRE(.count = 1));
	must(load("swg_a", ""));
	must(unload("swg_a"));
	lines = trace_take();
	EXPECT_EQ(3, stats("p").admitted);
	for (int i = 0; i < 3; i++) {
		const char *line = next_line(&lines);

		EXPECT_EQ(line, strstr(line, text("f=\"swg_%s+", names[i])));
		EXPECT_NE(NULL, strstr(line, "\" r=1")) TH_LOG("%s", line);
	}
}

/* A label, a cold part and padding are no functions. A module's init has two names. */
TEST(a_glob_leaves_out_what_no_return_probe_may_go_on_and_says_how_many)
{
	probes_reset();
	log_clear();
	ASSERT_EQ(0, probes("p=kretprobe:swg_a:*"));
	must(load("swg_a", ""));
	EXPECT_EQ(1, occurrences(read_file(KPROBES), " swg_relay+0x"));
	EXPECT_EQ(0, occurrences(read_file(KPROBES), "cold"));
	EXPECT_EQ(0, occurrences(read_file(KPROBES), "swg_label"));
	ASSERT_EQ(0, probes("init=kretprobe:swg_b:*init_module*\nboth=kretprobe:swg_b:*init*\n"));
	must(load("swg_b", ""));
	EXPECT_EQ(stats("init").admitted, stats("both").admitted);
	must(unload("swg_b"));
	must(unload("swg_a"));

	NEED(!kernel_lacks("MODULE_KPROBES_TEXT"), "kprobes has no blacklist for modules");
	log_clear();
	ASSERT_EQ(0, probes("q=kretprobe:swguard:swguard_reentry_[el][ne][ta]*\n") + ENOENT);
	EXPECT_LOGGED("no return probe may go on any function that matches");
	log_clear();
	ASSERT_EQ(0, probes("q=kretprobe:swguard:swguard_reentry_[eld][ne][ta]*\n"));
	EXPECT_LOGGED("probe q leaves out 2 of 3 functions");
}

TEST(a_glob_of_the_whole_kernel_is_refused)
{
	probes_reset();
	EXPECT_EQ(-E2BIG, probes("kretprobe:* $retval"));
	EXPECT_STREQ("", read_file(KPROBES));
}

TEST(maxactive_is_listed_and_limits_nothing)
{
	probes_reset();
	ASSERT_EQ(0, probes("r2:p swg_sleeper ns=$duration"));
	EXPECT_TRUE(file_has(PROBES, "p=kretprobe:swg_sleeper maxactive=2 ns=$duration\n"));
	crowd_gather(20, 1);
	crowd_enter();
	crowd_leave();
	EXPECT_EQ(20, stats("p").admitted);
}

/* swg_call() calls swg_relay(), which jumps to swg_help(). */
static u64 address_returned_to(const char *probe)
{
	struct ring ring = ring_on_self(sampling(probe, 1, SAMPLE_BASICS), 1);
	struct sample sample = { };

	must(write_file("/sys/module/swg_a/parameters/call", "1"));
	ring_next(&ring, &sample);
	ring_close(&ring);
	return sample.ip == sample.record.addr ? sample.ip : 0;
}

TEST(the_function_graph_tracer_does_not_hide_the_caller)
{
	const char *lines = "relay=kretprobe:swg_relay\nhelp=kretprobe:swg_help n=$arg1\n";
	u64 relay, help;

	NEED(config_has("FUNCTION_GRAPH_TRACER"), "the kernel has no function-graph tracer");
	probes_reset();
	must(load("swg_a", ""));
	ASSERT_EQ(0, probes("%s", lines));
	relay = address_returned_to("relay");
	help = address_returned_to("help");
	EXPECT_GT(1024, relay - symbol_address("swg_call"));

	must(write_file(TRACING "/set_ftrace_filter", ":mod:swg_a"));
	must(write_file(TRACING "/current_tracer", "function_graph"));
	/* Whichever was registered last hooks a call first. */
	for (int order = 0; order < 2; order++) {
		EXPECT_EQ(relay, address_returned_to("relay"));
		EXPECT_EQ(help, address_returned_to("help"));
		probes_reset();
		must(probes("%s", lines));
	}
	must(write_file(TRACING "/current_tracer", "nop"));
	must(write_file(TRACING "/set_ftrace_filter", "\n"));
	must(unload("swg_a"));
}

static void prepare(void)
{
	unload("swg_a");
}

SELFTEST_MAIN(prepare)
