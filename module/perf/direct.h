/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The short way to hand perf a sample, for an event that wants nothing but the sample written.
 *
 * For such an event, perf_tp_event() spends a quarter of a sample's instructions on finding that it
 * only has to call event->overflow_handler. So we make its checks here, and call that handler. The
 * caller has interrupts off, and has found the event active and without a refresh limit.
 */
#ifndef _SWGUARD_PERF_DIRECT_H
#define _SWGUARD_PERF_DIRECT_H

#include <linux/trace_events.h>

#include "compat/perf_direct.h"

/* Each of these is a reason for __perf_event_overflow() to do more than call the handler. */
static __always_inline bool swguard_direct_suits(struct perf_event *event)
{
	return SWGUARD_CAN_SAMPLE_DIRECTLY && !event->attr.freq && !swguard_event_has_bpf(event) &&
	       !swguard_event_has_trap_or_aux(event) &&
	       !READ_ONCE((event->parent ?: event)->fasync);
}

/* Count one hit, and write its sample. Returns false, having done neither, where perf would. */
static __always_inline bool swguard_direct_sample(struct perf_event *event,
						  perf_overflow_handler_t output, u64 period,
						  struct pt_regs *regs, void *record, int size)
{
	struct perf_raw_record raw = { .frag = { .size = size, .data = record } };
	struct perf_sample_data data __uninitialized;
	int rctx;

	if (unlikely(swguard_pmu_is_disabled(event->pmu)))
		return false;
	rctx = perf_swevent_get_recursion_context();
	if (unlikely(rctx < 0))
		return false;
	/* Of the trace entry that perf_tp_event() would write, only this tells of the hit. */
	((struct trace_entry *)record)->pid = current->pid;
	local64_inc(&event->count);
	perf_sample_data_init(&data, 0, period);
	swguard_sample_save_raw(&data, event, &raw);
	event->pending_kill = POLL_IN;
	output(event, &data, regs);
	swguard_perf_put_recursion_context(rctx);
	return true;
}

#endif /* _SWGUARD_PERF_DIRECT_H */
