// SPDX-License-Identifier: GPL-2.0
/* What a probe on a system call adds, to that call and to the others, beside each peer. */

#include "measure.h"
#include "peers.h"
#include "reports.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define GETPPID		"syscalls/sys_enter_getppid"

/* access() has two arguments, and so the kernel's event has the same two fields as ours. */
#define ACCESS		"syscalls/sys_enter_access"
#define TWO_FIELDS	"syscall:access filename:x64 mode"

static double perf_event(const char *name, u64 period, u64 sample_type)
{
	struct perf_event_attr attr = kernel_tracepoint(name);

	attr.sample_period = period;
	attr.sample_type = sample_type;
	return cost_of_event(attr, name, strstr(name, "umask"));
}

static double ours_in_tracefs(const char *line, const char *event)
{
	double cost;

	must(probes("timed=%s", line));
	cost = cost_in_tracefs(event);
	must(probes("-timed"));
	return cost;
}

static void report_counting(double floor, double tracepoint_floor)
{
	double cost = cost_of_probe("syscall:getppid", 0, 0, 0);

	table_row("a matched call", floor, cost, "perf event", perf_event(GETPPID, 0, 0), 0.28);
	table_row("a matched call", floor, cost, "BPF raw tracepoint",
		  cost_of_peer("raw_tracepoint", true), 0.44);
	table_row("a matched call, live", floor, cost_of_probe("syscall:getppid", LIVE, 0, 0),
		  "", 0, 0);
	must(ioctl(bench_fd, HOOK_SYSCALL, 1));
	table_row("a matched call, with sys_enter on", 0, cost_of_probe("syscall:getppid", 0, 0, 0),
		  "", 0, 0);
	must(ioctl(bench_fd, HOOK_SYSCALL, 0));
	table_row("a call that syscall:* matches", tracepoint_floor,
		  cost_of_probe("syscall:*", 0, 0, 0), "BPF raw tracepoint",
		  cost_of_peer("any_call", true), 1.00);
	table_row("a call that sysret: matches", tracepoint_floor,
		  cost_of_probe("sysret:getppid", 0, 0, 0), "BPF fexit",
		  cost_of_peer("fexit", true), 0);

	cost = cost_of_probe("syscall:umask", 0, 0, 0);
	table_row("a call that no syscall: matches", 0, cost, "BPF fentry",
		  cost_of_peer("fentry_elsewhere", false), 1.00);
	table_row("a call that no syscall: matches", 0, cost, "perf event",
		  perf_event("syscalls/sys_enter_umask", 0, 0), 1.00);
	cost = cost_of_probe("sysret:umask", 0, 0, 0);
	table_row("a call that no sysret: matches", tracepoint_floor, cost, "BPF fexit",
		  cost_of_peer("fexit_elsewhere", false), 0);
	table_row("a call that no sysret: matches", tracepoint_floor, cost, "perf event",
		  perf_event("syscalls/sys_exit_umask", 0, 0), 0);
}

/* The first line matches getpmsg(), which no kernel implements. x86-64 has no call 400. */
static void report_unimplemented(void)
{
	static const char * const lines[] = { "syscall:getp*", "syscall:400" };

	choose_work(SYS_getuid, 1);
	for (int i = 0; i < ARRAY_SIZE(lines); i++) {
		double peer = cost_of_peer("fentry_elsewhere", false);

		must(probes("%s", lines[i]));
		table_row(text("any other call, beside %s", lines[i]), 0, cost_of_call(NULL, NULL),
			  "BPF fentry", peer, 1.00);
		must(probes("-*"));
	}
}

static void report_sampling(double floor)
{
	table_row("sampling, period 1,000", floor,
		  cost_of_probe("syscall:getppid", 0, 1000, SAMPLE_TYPE), "perf event",
		  perf_event(GETPPID, 1000, SAMPLE_TYPE), 0.25);
	table_row("sampling, period 1, raw", floor,
		  cost_of_probe("syscall:getppid", 0, 1, SAMPLE_TYPE | PERF_SAMPLE_RAW),
		  "perf event", perf_event(GETPPID, 1, SAMPLE_TYPE | PERF_SAMPLE_RAW), 1.00);
}

static void report_arguments(double floor)
{
	double cost = cost_of_probe(TWO_FIELDS " if mode == 1", 0, 0, 0);
	double kernel = cost_in_tracefs(ACCESS);

	table_row("rejected by a numeric filter", floor, cost, "BPF fentry",
		  cost_of_peer("filter", false), 0.63);
	table_row("rejected by a numeric filter", floor, cost, "perf's --filter",
		  cost_of_perf_filter(ACCESS, "mode == 1", false), 0.25);

	cost = ours_in_tracefs(TWO_FIELDS, "swguard/timed_hit");
	table_row("two fields into tracefs", floor, cost, "the kernel's event", kernel, 1.00);
	table_row("two fields into tracefs", floor, cost, "BPF ring buffer",
		  cost_of_peer_ring(), 0);
	table_row("all arguments, by swguard_hit", floor,
		  ours_in_tracefs("syscall:access", "swguard/swguard_hit"), "the kernel's event",
		  kernel, 0);
	table_row("a string into tracefs", floor,
		  ours_in_tracefs("syscall:access path=+0($arg1):ustring", "swguard/timed_hit"), "",
		  0, 0);
}

void report_calls(void)
{
	double floor;

	choose_work(SYS_getppid, 1);
	floor = cost_of_empty(HOOK_FUNCTION);
	printf("\nAdded to each system call, in %s:\n\n", unit);
	table_begin();
	report_counting(floor, cost_of_empty(HOOK_SYSCALL));
	report_sampling(floor);
	report_unimplemented();

	choose_work(SYS_getppid, 20);
	table_row("one call in twenty matched", 0, cost_of_probe("syscall:getppid", 0, 0, 0),
		  "BPF fentry", cost_of_peer("fentry", true), 0.50);

	choose_work(SYS_access, 1);
	report_arguments(floor);
}
