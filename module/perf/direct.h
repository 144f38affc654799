/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Handing perf a sample without perf_tp_event(), for a plain event: one that wants nothing but the
 * sample written. That saves instructions, and sends no SIGTRAP. The caller has interrupts off.
 */
#ifndef _SWGUARD_PERF_DIRECT_H
#define _SWGUARD_PERF_DIRECT_H

#include "borrowed/perf_handler.h"
#include "compat/base.h"
#include "compat/perf.h"

/* The caller checks for a refresh limit, and decides whether to leave out a SIGTRAP. */
static __always_inline bool swguard_direct_is_plain(struct perf_event *event)
{
	return SWGUARD_CAN_CALL_HANDLER && swguard_perf_handler_suffices(event) &&
	       !swguard_event_has_bpf(event) && !swguard_event_has_aux(event);
}

/* The event is active, and the caller holds perf's recursion context. */
static __always_inline void swguard_direct_sample(struct perf_event *event,
						  perf_overflow_handler_t handler, u64 period,
						  struct pt_regs *regs, void *record, int size)
{
	struct perf_sample_data data __uninitialized;
	struct perf_raw_record raw __uninitialized;

	/* An initialiser would clear the structure first. perf sets the remaining member. */
	raw.frag.pad = 0;
	raw.frag.copy = NULL;
	raw.frag.data = record;
	raw.frag.size = size;
	perf_sample_data_init(&data, 0, period);
	swguard_sample_save_raw(&data, event, &raw);
	handler(event, &data, regs);
}

#endif /* _SWGUARD_PERF_DIRECT_H */
