/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making an event of our PMU overflow. perf_event_overflow() is not exported.
 *
 * Assumes: perf_tp_event() samples any event on the list that it is given, whatever its PMU, and
 *   puts the caller's recursion context. It writes only a struct trace_entry into the raw data.
 *   perf_swevent_event() adds the count to the event. With hw.period_left at -1, a count of 1 gives
 *   one sample, whose period is hw.last_period. With PERF_SAMPLE_PERIOD and a fixed period, every
 *   call gives a sample, whose period is the count. hw.interrupts becomes non-zero if, and only if,
 *   the event has overflowed. hw.period_left is 0 or more for a new event and after
 *   PERF_EVENT_IOC_PERIOD, and a context switch leaves it alone. Each overflow takes one from
 *   event_limit, and at 0 an irq_work disables the event.
 * If not: samples are lost or repeated, or have the wrong period.
 * Test: sample, rearm and payload; runs_a_program_once_a_sample, of bpf.
 */
#ifndef _SWGUARD_BORROWED_PERF_OVERFLOW_H
#define _SWGUARD_BORROWED_PERF_OVERFLOW_H

#include <linux/perf_event.h>

/*
 * Returns whether perf took the sample, and so also added @count to the event. While the PMU is
 * disabled, perf_tp_event_match() drops both. Nothing else uses the event's hlist_entry.
 */
static __always_inline bool swguard_perf_overflow(struct perf_event *event, u64 count,
						  struct pt_regs *regs, void *raw, int size)
{
	struct hlist_head alone = { .first = &event->hlist_entry };
	int rctx = perf_swevent_get_recursion_context();

	if (unlikely(rctx < 0))
		return false;
	event->hw.interrupts = 0;
	perf_tp_event(0, count, raw, size, regs, &alone, rctx, NULL);
	return event->hw.interrupts;
}

#endif /* _SWGUARD_BORROWED_PERF_OVERFLOW_H */
