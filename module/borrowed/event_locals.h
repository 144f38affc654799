/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The locals of the two functions that TRACE_EVENT() generates, for use in TP_fast_assign(). Each
 * function lacks the other's locals and gets these stand-ins, which the compiler drops.
 *
 * Assumes: the function for perf, in include/trace/perf.h, passes on __regs, head, __entry_size and
 *   rctx. The function for tracefs, in include/trace/trace_events.h, commits fbuffer.
 * If not: call chains begin with our own frames, or a loop of SIGTRAPs does not end.
 * Test: has_the_call_chain_of_a_pmu_sample_in_both_trace_events, of own_events;
 *   that_feeds_itself_by_sigtrap_ends, of storms.
 */
#ifndef _SWGUARD_BORROWED_EVENT_LOCALS_H
#define _SWGUARD_BORROWED_EVENT_LOCALS_H

#include <linux/trace_events.h>

static struct trace_event_buffer fbuffer __maybe_unused;
static struct pt_regs *__regs __maybe_unused;
static struct hlist_head *head __maybe_unused;
static int __entry_size __maybe_unused, rctx __maybe_unused;

#define SWGUARD_TRACEFS_BUFFER	fbuffer
#define SWGUARD_PERF_REGS	__regs
#define SWGUARD_PERF_EVENTS	head	/* NULL in the function for tracefs */
#define SWGUARD_PERF_SIZE	__entry_size
#define SWGUARD_PERF_RCTX	rctx

#endif /* _SWGUARD_BORROWED_EVENT_LOCALS_H */
