// SPDX-License-Identifier: GPL-2.0
/* What it costs to follow open calls: reentry, "within", and a sysret's $duration. */

#include "crowd.h"
#include "measure.h"
#include "peers.h"
#include "reports.h"

/* The calls of the work are never within this. */
#define ELSEWHERE	"swg_sleeper"

/* A function that every system call goes through. */
#define AROUND		"x64_sys_call"

#define WITHIN_MAX	30

/* A probe that has no hits shows that it is at work by the instructions that it adds. */
static double cost_without_hits(const char *target)
{
	double cost;

	must(probes("timed=%s", target));
	cost = cost_of_event(counting("timed", 0), target, true);
	require(cost > 100 && !stats("timed").missed, target);
	must(probes("-timed"));
	return cost;
}

static double cost_of_reentry(void)
{
	double bare = cost_of_loop(LOOP_REENTER), cost;

	must(probes("timed=reentry:swg_bench_reenter"));
	cost = cost_of_loop(LOOP_REENTER) - bare;
	require(stats("timed").admitted == HITS, "reentry");
	must(probes("-timed"));
	return cost;
}

/* BPF can keep the depth in task storage or in a hash map. The cheaper is the peer. */
static double cost_of_depth(const char *entry, const char *exit)
{
	double in_task = cost_of_peer_pair(strdup(text("%s_in_task", entry)),
					   strdup(text("%s_in_task", exit)));
	double by_pid = cost_of_peer_pair(strdup(text("%s_by_pid", entry)),
					  strdup(text("%s_by_pid", exit)));

	return in_task < by_pid ? in_task : by_pid;
}

static double cost_rejected(const char *target)
{
	return cost_of_probe(strdup(text("%s within " ELSEWHERE, target)), 0, 0, 0);
}

static void row_rejected(const char *work, const char *target)
{
	double plain = cost_of_probe(target, 0, 0, 0);

	table_row(work, 0, cost_rejected(target), "no within", plain, 1 + WITHIN_MAX / plain);
}

static void report_within(void)
{
	double around;

	row_rejected("within rejects a function:", "function:" BENCH_FUNCTION);
	row_rejected("within rejects a kprobe", "kprobe:" BENCH_FUNCTION);
	row_rejected("within rejects a kretprobe", "kretprobe:" BENCH_FUNCTION);
	row_rejected("within rejects a tracepoint", "tracepoint:sys_enter");
	row_rejected("within rejects a syscall:", "syscall:getppid");
	row_rejected("within rejects a sysret:", "sysret:getppid");

	must(probes("other=function:vfs_mknod within " AROUND));
	around = cost_of_call(NULL, NULL);
	table_row("a call that a within follows", 0, around, "", 0, 0);
	choose_work(SYS_getppid, 1);
	row_rejected("a function:, in another's within", "function:" BENCH_FUNCTION);
	must(probes("passed=function:" BENCH_FUNCTION " within " AROUND "\n-other\n"));
	table_row("within passes a function:", 0, cost_of_call(NULL, NULL), "", 0, 0);
	require(stats("passed").admitted == HITS, "within");
	must(probes("-passed"));
	choose_work(SYS_getppid, 1);
}

/* Each thread of the crowd has its calls on both stacks of open calls. */
static void report_crowd(void)
{
	double call, hit, rejected;

	must(probes("a=reentry:" ELSEWHERE "\nb=function:vfs_mknod within " ELSEWHERE "\n"));
	call = cost_without_hits("reentry:" BENCH_FUNCTION);
	hit = cost_of_reentry();
	rejected = cost_rejected("function:" BENCH_FUNCTION);
	crowd_gather(2000, 5);
	crowd_enter();
	require(stats("a").admitted == 2000 * 4, "the crowd's probe");
	table_row("no re-entry, 10,000 calls open", 0, cost_without_hits("reentry:" BENCH_FUNCTION),
		  "none open", call, 1.02);
	table_row("a re-entry, 10,000 calls open", 0, cost_of_reentry(), "none open", hit, 1.02);
	table_row("within rejects, 10,000 calls open", 0, cost_rejected("function:" BENCH_FUNCTION),
		  "none open", rejected, 1.02);
	crowd_leave();
	must(probes("-a\n-b\n"));
}

void report_reentry(void)
{
	double floor, cost;

	must(load("swg_target", ""));
	printf("\nAdded to each call, in %s:\n\n", unit);
	choose_work(SYS_getppid, 1);
	table_begin();
	floor = cost_of_empty(HOOK_KRETPROBE);
	cost = cost_without_hits("reentry:" BENCH_FUNCTION);
	table_row("a call that is no re-entry", floor, cost, "our kretprobe",
		  cost_of_probe("kretprobe:" BENCH_FUNCTION, 0, 0, 0), 1.20);
	table_row("a call that is no re-entry", floor, cost, "BPF k(ret)probe",
		  cost_of_depth("kprobe", "kretprobe"), 1.00);
	table_row("a call that is no re-entry", floor, cost, "BPF fentry, fexit",
		  cost_of_depth("fentry", "fexit"), 0);
	table_row("a re-entry", floor, cost_of_reentry(), "", 0, 0);
	report_within();
	table_row("a sysret: that $duration rejects", 0,
		  cost_of_probe("sysret:getppid if $duration > 1000000000", 0, 0, 0), "", 0, 0);
	report_crowd();
	must(unload("swg_target"));
}
