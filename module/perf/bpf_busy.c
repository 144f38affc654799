// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out that the kernel is about to drop an output for BPF's sake.
 *
 * While a CPU is in a BPF program or a map operation, the kernel skips both the program and the
 * sample of any event that has a program, and tells nobody. It goes by bpf_prog_active, which is
 * not exported. So we submit a trial entry for a trace event that has an empty list of programs and
 * one stopped perf event. Nothing runs or counts, but perf_tp_event() writes the event's type into
 * the entry if it gets that far.
 */

#include <linux/bpf.h>
#include <linux/trace_events.h>

#include "core/hit.h"
#include "perf/bpf_busy.h"

static long no_programs[DIV_ROUND_UP(sizeof(struct bpf_prog_array) +
				     sizeof(struct bpf_prog_array_item), sizeof(long))];

static struct trace_event_call trial_call = { .event.type = U16_MAX };
static struct perf_event stopped_event = { .hw.state = PERF_HES_STOPPED };
static struct hlist_head trial_events = { .first = &stopped_event.hlist_entry };

/* The caller holds the guard. */
bool __hit_path swguard_bpf_is_busy(void)
{
	int rctx = perf_swevent_get_recursion_context();
	union {
		struct trace_entry entry;
		struct pt_regs *regs;	/* which the kernel stores here for a program */
	} trial = { };

	/* Without that context there is no output, whatever BPF is doing. */
	if (rctx < 0)
		return false;
	perf_trace_run_bpf_submit(&trial, sizeof(trial), rctx, &trial_call, 0, NULL, &trial_events,
				  NULL);
	return !trial.entry.type;
}

/* perf looks at the PMU of an event before it sees that the event is stopped. */
void swguard_bpf_busy_init(struct pmu *pmu)
{
	stopped_event.pmu = pmu;
	RCU_INIT_POINTER(trial_call.prog_array, (struct bpf_prog_array *)no_programs);
}
