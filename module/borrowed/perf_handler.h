/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a sample by calling the event's overflow handler, as __perf_event_overflow() would.
 *
 * Assumes: that function does nothing else that shows, unless the event has a frequency, a refresh
 *   limit, O_ASYNC, sigtrap, an AUX event or a BPF program. A PMU may replace the handler in
 *   event_init, and a child inherits it.
 * If not: whatever perf has added is left out for our samples.
 * Test: is_sampled_in_a_child_with_its_own_remainder, of sample;
 *   an_event_without_a_limit_signals_every_sample, of rearm.
 */
#ifndef _SWGUARD_BORROWED_PERF_HANDLER_H
#define _SWGUARD_BORROWED_PERF_HANDLER_H

#include <linux/perf_event.h>

/* The caller checks the rest of those. */
static __always_inline bool swguard_perf_handler_suffices(struct perf_event *event)
{
	return !event->attr.freq && !READ_ONCE((event->parent ?: event)->fasync);
}

#endif /* _SWGUARD_BORROWED_PERF_HANDLER_H */
