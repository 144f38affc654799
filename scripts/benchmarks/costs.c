// SPDX-License-Identifier: GPL-2.0
/* What a hit adds, beside each peer. */

#include "live_reader.h"
#include "measure.h"
#include "peers.h"
#include "reports.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID)

static double bare;

static double ours(const char *target)
{
	return cost_of_probe(target, 0, 0, 0) - bare;
}

static double perf_tracepoint(const char *name, u64 period, u64 sample_type)
{
	struct perf_event_attr attr = kernel_tracepoint(name);

	attr.sample_period = period;
	attr.sample_type = sample_type;
	return cost_of_event(attr, name, strstr(name, "umask")) - bare;
}

static double perf_kprobe(bool on_return)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = must(read_number("/sys/bus/event_source/devices/kprobe/type")),
		.config = on_return,
		.kprobe_func = (uintptr_t)BENCH_FUNCTION,
	};

	return cost_of_event(attr, "the kernel's kprobe event", false) - bare;
}

static double bpf_peer(const char *name)
{
	struct bpf_link *link = bpf_program__attach(peer_program(name));
	u64 before = peer_hits();
	double cost = cost_of_call(NULL, NULL);

	require(link && peer_hits() - before >= HITS, name);
	bpf_link__destroy(link);
	sleep(1);	/* a trampoline is taken down later */
	return cost - bare;
}

static double empty(int hook)
{
	double cost;

	must(ioctl(bench_fd, hook, 1));
	cost = cost_of_call(NULL, NULL);
	must(ioctl(bench_fd, hook, 0));
	return cost - bare;
}

static const char *number(const char *fmt, double value)
{
	return value ? text(fmt, value) : "";
}

static void row(const char *work, double floor, double cost, const char *peer, double peer_cost,
		double goal)
{
	printf("| %-33s | %5s | %7.0f | %-19s | %5s | %5s | %5s %-6s |\n", work,
	       number("%.0f", floor), cost, peer, number("%.0f", peer_cost),
	       number("%.2f", peer_cost ? cost / peer_cost : 0), number("%.2f", goal),
	       goal ? judge(cost <= goal * peer_cost) : "");
}

static void report_reads(void)
{
	struct ring ring = ring_on_self(counting("bench", LIVE), 0);
	double best[2] = { 1e9, 1e9 };

	for (int batch = 0; batch < 2 * BATCHES; batch++) {
		u64 start = now_ns(), sum = 0;
		double this;

		for (int i = 0; i < BATCH; i++)
			sum += batch % 2 ? event_count(ring.fd) : live_read(ring.page);
		this = (double)(now_ns() - start) / BATCH;
		if (this < best[batch % 2])
			best[batch % 2] = this;
		require(sum == (u64)BATCH * batch, "a read");
		ioctl(bench_fd, LOOP_EMIT, 1);
	}
	row("reading a live count", 0, best[0], "read()", best[1], 0);
	ring_close(&ring);
}

void report_costs(void)
{
	const char *getppid_event = "syscalls/sys_enter_getppid";
	double loop = cost_of_loop(LOOP_EMPTY), ftrace = cost_of_loop(LOOP_FTRACE) - loop;
	double call_floor, floor, cost;

	bare = cost_of_call(NULL, NULL);
	printf("\nAdded to each hit, in %s (a bare getppid() is %.0f):\n\n", unit, bare);
	printf("| %-33s | Empty | swguard | %-19s |  Cost | Ratio | %-12s |\n", "Work", "Peer",
	       "Goal");
	printf("|---|--:|--:|---|--:|--:|---|\n");
	row("get and put", 0, cost_of_loop(LOOP_GUARD) - loop, "ftrace's lock", ftrace, 0.60);

	call_floor = empty(HOOK_SYSCALL);
	cost = ours("syscall:getppid");
	row("system-call entry", call_floor, cost, "perf event",
	    perf_tracepoint(getppid_event, 0, 0), 0.28);
	row("system-call entry", call_floor, cost, "BPF raw tracepoint", bpf_peer("raw_tracepoint"),
	    0.80);

	floor = empty(HOOK_KPROBE);
	cost = ours("kprobe:" BENCH_FUNCTION);
	row("kprobe", floor, cost, "perf event", perf_kprobe(false), 0.42);
	row("kprobe", floor, cost, "BPF kprobe", bpf_peer("kprobe"), 0.60);
	row("function entry", empty(HOOK_FUNCTION), ours("function:" BENCH_FUNCTION), "BPF fentry",
	    bpf_peer("fentry"), 0.75);

	row("sampling, period 1,000", call_floor,
	    cost_of_probe("syscall:getppid", 0, 1000, SAMPLE_TYPE) - bare, "perf event",
	    perf_tracepoint(getppid_event, 1000, SAMPLE_TYPE), 0.35);
	row("sampling, period 1, raw", call_floor,
	    cost_of_probe("syscall:getppid", 0, 1, SAMPLE_TYPE | PERF_SAMPLE_RAW) - bare,
	    "perf event", perf_tracepoint(getppid_event, 1, SAMPLE_TYPE | PERF_SAMPLE_RAW), 1.10);
	row("a call that no probe matches", call_floor, ours("syscall:umask"), "perf event",
	    perf_tracepoint("syscalls/sys_enter_umask", 0, 0), 1.00);

	cost = ours("tracepoint:sys_enter");
	row("tracepoint", call_floor, cost, "perf event",
	    perf_tracepoint("raw_syscalls/sys_enter", 0, 0), 0);
	row("tracepoint", call_floor, cost, "BPF raw tracepoint", bpf_peer("any_call"), 0);
	floor = empty(HOOK_KRETPROBE);
	cost = ours("kretprobe:" BENCH_FUNCTION);
	row("kretprobe", floor, cost, "perf event", perf_kprobe(true), 0);
	row("kretprobe", floor, cost, "BPF kretprobe", bpf_peer("kretprobe"), 0);
	row("system-call entry, live", call_floor,
	    cost_of_probe("syscall:getppid", LIVE, 0, 0) - bare, "", 0, 0);
	row("SWGUARD_SCOPED()", 0, cost_of_loop(LOOP_SCOPED) - loop, "", 0, 0);
	row("a watched get and put", 0, cost_of_loop(LOOP_WATCHED) - loop, "", 0, 0);
	row("the exported get and put", 0, cost_of_loop(LOOP_EXPORTS) - loop, "", 0, 0);
	row("swguard_emit(), admitted", 0, cost_of_loop(LOOP_EMIT) - loop, "", 0, 0);
	row("swguard_emit(), refused", 0, cost_of_loop(LOOP_REFUSED) - loop, "", 0, 0);
	report_reads();
}
