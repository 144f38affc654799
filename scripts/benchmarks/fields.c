// SPDX-License-Identifier: GPL-2.0
/* What fields and a filter add to a hit, beside a kprobe event that has the same line. */

#include "measure.h"
#include "reports.h"

#define PEER		"kprobes/peer"
#define SAMPLE_TYPE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_RAW)

/* The function's argument points at the user's registers, of which orig_ax is the call's number. */
#define NUMBERS		"regs=$arg1 ax=%ax"
#define MEMORY		"nr=+120($arg1):u64"

/* cost_of_call() passes a file's name in di, which getppid() ignores. */
#define PATH		"path=+0(+112($arg1)):ustring"

enum output { COUNTED, REJECTED, TRACEFS, PERF };

static double cost_of_ours(const char *fields, const char *filter, enum output output)
{
	double cost;

	must(probes("timed=kprobe:" BENCH_FUNCTION " %s%s%s", fields, filter ? " if " : "",
		    filter ?: ""));
	if (output == TRACEFS)
		cost = cost_in_tracefs("swguard/timed_hit");
	else
		cost = cost_of_event(output == PERF ? own_event("timed", SAMPLE_TYPE) :
						      counting("timed", 0),
				     fields, output == REJECTED);
	require(stats("timed").admitted + stats("timed").filtered == HITS, "stats");
	must(probes("-timed"));
	return cost;
}

static double cost_of_kprobe_event(const char *fields, const char *filter, enum output output)
{
	struct perf_event_attr attr;
	double cost;

	must(write_file(TRACING "/kprobe_events", "p:peer " BENCH_FUNCTION " %s", fields));
	attr = kernel_tracepoint(PEER);
	if (output == TRACEFS) {
		cost = cost_in_tracefs(PEER);
	} else if (output == PERF) {
		attr.sample_period = 1;
		attr.sample_type = SAMPLE_TYPE;
		cost = cost_of_event(attr, "the kprobe event", false);
	} else {
		cost = cost_of_perf_filter(PEER, filter, output == COUNTED);
	}
	must(write_file(TRACING "/kprobe_events", "%s", ""));
	return cost;
}

void report_fields(void)
{
	static const struct {
		const char *work, *fields, *filter;
		enum output output;
	} rows[] = {
		{ "a number, rejected by the filter", NUMBERS, "regs == 0", REJECTED },
		{ "a number, passed and counted", NUMBERS, "regs != 0", COUNTED },
		{ "a read of memory, rejected", MEMORY, "nr == 0", REJECTED },
		{ "a string, rejected", "comm=$comm", "comm ~ 'x*'", REJECTED },
		{ "two numbers into tracefs", NUMBERS, NULL, TRACEFS },
		{ "a string into tracefs", "comm=$comm", NULL, TRACEFS },
		{ "a user's path into tracefs", PATH, NULL, TRACEFS },
		{ "two numbers into perf", NUMBERS, NULL, PERF },
		{ "a user's path into perf", PATH, NULL, PERF },
	};

	choose_work(SYS_getppid, 1);
	printf("\nAdded to each hit of a kprobe with fields, in %s:\n\n", unit);
	printf("| %-33s | swguard | kprobe event | Ratio | %-11s |\n", "Work", "Goal");
	printf("|---|--:|--:|--:|---|\n");
	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		double ours = cost_of_ours(rows[i].fields, rows[i].filter, rows[i].output);
		double peer = cost_of_kprobe_event(rows[i].fields, rows[i].filter, rows[i].output);

		printf("| %-33s | %7.0f | %12.0f | %5.2f | 1.00 %-6s |\n", rows[i].work, ours, peer,
		       ours / peer, judge(ours <= peer));
	}
}
