// SPDX-License-Identifier: GPL-2.0
/* What many probes or perf events cost when nothing hits them. */

#include <sched.h>
#include <sys/resource.h>

#include "measure.h"
#include "peers.h"
#include "reports.h"

#define MOST_EVENTS	2000
#define SWITCHES	20
#define MOST_PROBES	1024
#define MANY_FUNCTIONS	400
#define COUNTERS	11	/* of each probe on each CPU */

static void row(const char *work, double cost, const char *beside, double other, double goal)
{
	printf("| %-48s | %7.1f | %-22s | %7.1f | %5.2f | %5s %-6s |\n", work, cost, beside, other,
	       cost / other, goal ? text("%.2f", goal) : "",
	       goal ? judge(cost <= goal * other) : "");
}

static void heading(const char *of)
{
	printf("\nWork, in %s of %s:\n\n", of, unit);
	printf("| %-48s | swguard | %-22s |    Cost | Ratio | %-12s |\n", "Work", "Beside", "Goal");
	printf("|---|--:|---|--:|--:|---|\n");
}

static const char *the_glob(int n)
{
	return IDLE_GLOB;
}

static double cost_of_insmod(void)
{
	struct effort effort = EFFORT_OF(must(load("swg_empty", "")));

	must(unload("swg_empty"));
	return effort.work;
}

static double cost_of_adding(const char *kind, const char *(*nth_target)(int n), int n)
{
	have_probes(kind, NULL, 0);
	return have_probes(kind, nth_target, n).work;
}

/* BPF attaches one program to all the functions, and so has one count for them all. */
static void report_many_functions(double glob)
{
	static const char *names[MANY_FUNCTIONS];
	struct bpf_kprobe_multi_opts options = {
		.sz = sizeof(options), .syms = names, .cnt = MANY_FUNCTIONS
	};
	double first = cost_of_adding("function", idle_function, MANY_FUNCTIONS);
	double add = cost_of_adding("function", idle_function, MANY_FUNCTIONS);
	double remove = have_probes("function", NULL, 0).elapsed, peer_add, peer_remove;
	struct bpf_program *peer = peer_program("multi");
	struct bpf_link *link;

	for (int i = 0; i < MANY_FUNCTIONS; i++)
		names[i] = idle_function(i);
	peer_add = EFFORT_OF(link = bpf_program__attach_kprobe_multi_opts(peer, NULL,
									  &options)).work;
	must(link ? 0 : -1);
	peer_remove = EFFORT_OF(bpf_link__destroy(link)).elapsed;

	row("add 400 function: probes, the first since insmod", first, "adding one glob", glob, 2);
	row("add 400 function: probes", add, "adding one glob", glob, 2);
	row("add 400 function: probes", add, "BPF kprobe.multi", peer_add, 0);
	row("remove them, sleep included", remove, "adding one glob", glob, 2);
	row("remove them, sleep included", remove, "BPF kprobe.multi", peer_remove, 0);
}

/* No probe may have named a function or these calls yet, so that each has to be looked up. */
void report_setup(void)
{
	double alone = cost_of_insmod(), glob = cost_of_adding("function", the_glob, 1);
	double beside_glob = cost_of_insmod(), hundred, beside_hundred;

	heading("millions");
	report_many_functions(glob);
	hundred = cost_of_adding("function", idle_function, 100);
	beside_hundred = cost_of_insmod();
	row("insmod of an empty module beside them", beside_hundred, "insmod beside one glob",
	    beside_glob, 1);
	row("insmod of an empty module beside them", beside_hundred, "insmod with no probe",
	    alone, 0);
	row("add 1,000 function: probes", cost_of_adding("function", idle_function, 1000),
	    "10 times adding 100", 10 * hundred, 1.2);
	row("add a syscall: probe", cost_of_adding("syscall", unwatched_call, 1), "adding one glob",
	    glob, 0);
	row("add 300, each the first on its call", cost_of_adding("syscall", unwatched_call, 300),
	    "adding one glob", glob, 0);
	must(probes("-*"));
}

static int yield_for_ever(void *unused)
{
	for (;;)
		sched_yield();
	return 0;
}

/* Returns the cost of switching to the only other task and back, with @n events on this task. */
static double cost_of_switch(struct perf_event_attr attr, int n)
{
	static int fds[MOST_EVENTS];
	double best = 0;

	attr.sample_period = 1000;
	for (int i = 0; i < n; i++)
		fds[i] = event_on_self(attr);
	for (int i = 0; i < SWITCHES; i++) {
		struct rusage before, after;
		double this;

		getrusage(RUSAGE_THREAD, &before);
		this = now_ns();
		sched_yield();
		this = now_ns() - this;
		getrusage(RUSAGE_THREAD, &after);
		if (after.ru_nivcsw > before.ru_nivcsw && (!best || this < best))
			best = this;
	}
	while (n--)
		close(fds[n]);
	require(best, "the scheduler");
	return best / 1e3;
}

void report_switches(void)
{
	struct perf_event_attr kernels = kernel_tracepoint("syscalls/sys_enter_umask");
	struct sched_param fifo = { .sched_priority = 1 };
	double few, many;
	pid_t other;

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * MOST_EVENTS, 2 * MOST_EVENTS }));
	/* Under SCHED_FIFO, sched_yield() always goes to the other task. */
	must(sched_setscheduler(0, SCHED_FIFO, &fifo));
	other = spawn(yield_for_ever, NULL);
	few = cost_of_switch(sampling("bench", 1, 0), MOST_EVENTS / 10);
	many = cost_of_switch(sampling("bench", 1, 0), MOST_EVENTS);

	heading("thousands");
	row("a context switch, 200 sampling events", few, "the kernel's events",
	    cost_of_switch(kernels, MOST_EVENTS / 10), 1.2);
	row("a context switch, 2,000 sampling events", many, "the kernel's events",
	    cost_of_switch(kernels, MOST_EVENTS), 1.2);
	row("a context switch, 2,000 sampling events", many, "10 times that with 200",
	    10 * few, 1.2);
	require(kill_and_reap(other), "the other task");
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ }));
}

static const char *a_call(int n)
{
	return "umask";
}

/* The guest has many possible CPUs for this part alone, as they make every probe dearer to add. */
void report_stats(void)
{
	int cpus = atoi(strchr(read_file("/sys/devices/system/cpu/possible"), '-') + 1) + 1;
	double work, counters = (double)MOST_PROBES * cpus * COUNTERS;
	char *table;

	/* swg_bench.ko has a probe too. */
	have_probes("syscall", a_call, MOST_PROBES - 1);
	work = EFFORT_OF(table = read_file(STATS)).work;
	require(occurrences(table, "\n") == MOST_PROBES + 2, "stats");
	heading("millions");
	row(text("read stats, 1,024 probes and %d possible CPUs", cpus), work,
	    "millions of counters", counters / 1e6, 15);
	must(probes("-*"));
}
