/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Giving the next TRACE_EVENT() the perf_perm callback SWGUARD_PERF_PERM, in its initialiser. perf
 * can open the event before our init runs, and TRACE_EVENT_PERF_PERM() is only an initcall.
 *
 * Assumes: the initialiser in include/trace/trace_events.h ends with TRACE_EVENT_FL_TRACEPOINT.
 * If not: the build fails.
 * Test: nor_while_swguard_loads, of access.
 */
#ifndef _SWGUARD_BORROWED_EVENT_PERM_H
#define _SWGUARD_BORROWED_EVENT_PERM_H

#define TRACE_EVENT_FL_TRACEPOINT \
	PARAMS(TRACE_EVENT_FL_TRACEPOINT, .perf_perm = SWGUARD_PERF_PERM)

#endif /* _SWGUARD_BORROWED_EVENT_PERM_H */
