/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_BORROWED_EVENT_MUTEX_H
#define _SWGUARD_BORROWED_EVENT_MUTEX_H

#include <linux/trace_events.h>

/* To be the perf_perm callback of a trace event, or to be called first by that callback. */
int swguard_event_mutex_perm(struct trace_event_call *call, struct perf_event *event);

int swguard_event_mutex_run(struct trace_event_call *call, int (*fn)(void *data), void *data);

#endif /* _SWGUARD_BORROWED_EVENT_MUTEX_H */
