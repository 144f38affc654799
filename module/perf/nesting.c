// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out that a hit lies inside perf's own handling of a sample.
 *
 * perf has one call-chain buffer for each CPU and level. It sizes a record by the chain, and copies
 * the chain out only later. A sample that nests in between, at the same level, replaces the chain,
 * and the outer record is then longer or shorter than its header says. Nothing after it in
 * perf.data can be read.
 *
 * perf's recursion context keeps us out of a software event's sample. The samples of cpu-clock,
 * task-clock, hardware counters and bpf_perf_event_output() take no such context, and leave no mark
 * but their frames on the stack, so that is where we look.
 */

#include <linux/stacktrace.h>

#include "borrowed/perf_frames.h"
#include "compat/kprobes.h"
#include "core/module_list.h"
#include "core/suite_exports.h"
#include "perf/nesting.h"

/* Enough for our own frames, those of the probed function, and perf's above it. */
#define STACK_DEPTH	32

/*
 * Whether a stack shows a sample of perf's at @level. A stack trace goes on into the code that was
 * interrupted, so a frame of __perf_event_overflow() may belong to a lower level. The function that
 * called it tells which level that sample runs at. Nothing tells that of a SWGUARD_OUTPUT.
 */
bool __hit_path swguard_nesting_judge(const unsigned long *frames, unsigned int depth, int level)
{
	unsigned int i;

	for (i = 0; i + 1 < depth; i++) {
		enum swguard_role role = swguard_perf_frame_role(frames[i]);

		if (role == SWGUARD_OUTPUT)
			return true;
		if (role != SWGUARD_OVERFLOW)
			continue;
		/* A counter that a module created calls that module, and writes no sample. */
		if (i && swguard_module_list_contains(frames[i - 1]))
			return false;
		switch (swguard_perf_frame_role(frames[i + 1])) {
		case SWGUARD_SOFTWARE:
			/* It is at a lower level, or else perf's recursion context refuses us. */
			return false;
		case SWGUARD_CLOCK:
			return level == SWGUARD_HARDIRQ;
		case SWGUARD_HARDWARE:
			/* It runs in the PMU's interrupt, which no higher level interrupts. */
			return true;
		default:
			/*
			 * The caller's frame is missing. With frame pointers, that means that
			 * __perf_event_overflow() was interrupted in its prologue or epilogue,
			 * where it uses no call chain. Without them, it means a hardware sample:
			 * perf_event_overflow() makes a tail call and leaves no frame.
			 */
			return !IS_ENABLED(CONFIG_FRAME_POINTER);
		}
	}
	return false;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_nesting_judge);

bool __hit_path swguard_nesting_in_sample(const struct swguard_hit *hit)
{
	unsigned long frames[STACK_DEPTH];

	if (!SWGUARD_CAN_UNWIND_KRETPROBE &&
	    hit->probe->kind->record_kind == SWGUARD_KIND_KRETPROBE)
		return false;
	/* perf picks its buffer by the CPU's level, which under a breakpoint is not the hit's. */
	return swguard_nesting_judge(frames, stack_trace_save(frames, STACK_DEPTH, 0),
				     __swguard_level());
}
