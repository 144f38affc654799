// SPDX-License-Identifier: GPL-2.0
/* The kernel's guard for perf's software events. */

#include <linux/perf_event.h>
#include <linux/trace_events.h>

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_EVENT_TRACING)

static int guard_get(void)
{
	return perf_swevent_get_recursion_context();
}

/* The put is not exported, but perf_tp_event() ends with it, and for no events does little else. */
static void guard_put(int rctx)
{
	struct trace_entry entry;
	HLIST_HEAD(no_events);

	preempt_disable();
	perf_tp_event(0, 0, &entry, sizeof(entry), NULL, &no_events, rctx, NULL);
	preempt_enable();
}

#else

#define guard_get	NULL
#define guard_put	NULL

static int __maybe_unused guard_init(void)
{
	return -EOPNOTSUPP;
}

#endif

#include "module.h"
