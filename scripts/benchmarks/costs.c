// SPDX-License-Identifier: GPL-2.0
/* What a guard, or a hit on a function or tracepoint, adds beside each peer. */

#include "live_reader.h"
#include "measure.h"
#include "peers.h"
#include "reports.h"

static double perf_kprobe(bool on_return)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = must(read_number("/sys/bus/event_source/devices/kprobe/type")),
		.config = on_return,
		.kprobe_func = (uintptr_t)BENCH_FUNCTION,
	};

	return cost_of_event(attr, "the kernel's kprobe event", false);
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
	table_row("reading a live count", 0, best[0], "read()", best[1], 0);
	ring_close(&ring);
}

static void report_guards(void)
{
	static const struct {
		const char *work;
		int loop;
		double goal;
	} guards[] = {
		{ "get and put", LOOP_GUARD, 0.60 },
		{ "SWGUARD_SCOPED()", LOOP_SCOPED, 0.60 },
		{ "a watched get and put", LOOP_WATCHED, 1.00 },
		{ "the shared guard's get and put", LOOP_SHARED, 1.00 },
		{ "the same, in a probe's name", LOOP_SHARED_FOR, 1.00 },
		{ "the same, by the exported functions", LOOP_EXPORTS },
	};
	double ftrace = cost_of_loop(LOOP_FTRACE);

	for (int i = 0; i < ARRAY_SIZE(guards); i++)
		table_row(guards[i].work, 0, cost_of_loop(guards[i].loop), "ftrace's lock", ftrace,
			  guards[i].goal);
	table_row("swguard_emit(), admitted", 0, cost_of_loop(LOOP_EMIT), "", 0, 0);
	table_row("swguard_emit(), refused", 0, cost_of_loop(LOOP_REFUSED), "", 0, 0);
}

void report_costs(void)
{
	double floor, cost;

	printf("\nAdded to each hit, in %s (a bare getppid() is %.0f):\n\n", unit,
	       choose_work(SYS_getppid, 1));
	table_begin();
	report_guards();

	floor = cost_of_empty(HOOK_KPROBE);
	cost = cost_of_probe("kprobe:" BENCH_FUNCTION, 0, 0, 0);
	table_row("kprobe", floor, cost, "perf event", perf_kprobe(false), 0.42);
	table_row("kprobe", floor, cost, "BPF kprobe", cost_of_peer("kprobe", true), 0.60);

	floor = cost_of_empty(HOOK_FUNCTION);
	cost = cost_of_probe("function:" BENCH_FUNCTION, 0, 0, 0);
	table_row("function entry", floor, cost, "BPF fentry", cost_of_peer("fentry", true), 0.75);

	floor = cost_of_empty(HOOK_SYSCALL);
	cost = cost_of_probe("tracepoint:sys_enter", 0, 0, 0);
	table_row("tracepoint", floor, cost, "perf event",
		  cost_of_event(kernel_tracepoint("raw_syscalls/sys_enter"), "perf", false), 0);
	table_row("tracepoint", floor, cost, "BPF raw tracepoint", cost_of_peer("any_call", true),
		  0);

	floor = cost_of_empty(HOOK_KRETPROBE);
	cost = cost_of_probe("kretprobe:" BENCH_FUNCTION, 0, 0, 0);
	table_row("kretprobe", floor, cost, "perf event", perf_kprobe(true), 0);
	/* The goal is 495 instructions where BPF takes 654. */
	table_row("kretprobe", floor, cost, "BPF kretprobe", cost_of_peer("kretprobe", true),
		  495.0 / 654);
	report_reads();
}
