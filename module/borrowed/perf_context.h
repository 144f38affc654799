/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting perf's recursion context. Only perf_swevent_get_recursion_context() is exported.
 *
 * Assumes: given an empty list, perf_tp_event() fills in the struct trace_entry at @entry, puts the
 *   context, and does nothing else.
 * If not: a task gets one sample, and then no more at that level.
 * Test: takes_one_sample_a_period_across_context_switches, of sample.
 */
#ifndef _SWGUARD_BORROWED_PERF_CONTEXT_H
#define _SWGUARD_BORROWED_PERF_CONTEXT_H

#include <linux/perf_event.h>

static __always_inline void swguard_perf_put_context(int rctx, void *entry, u16 type)
{
	static HLIST_HEAD(no_events);

	perf_tp_event(type, 0, entry, 0, NULL, &no_events, rctx, NULL);
}

#endif /* _SWGUARD_BORROWED_PERF_CONTEXT_H */
