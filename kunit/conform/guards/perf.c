// SPDX-License-Identifier: GPL-2.0
/* The kernel's guard for perf's software events. */

#include <linux/perf_event.h>
#include <linux/trace_events.h>

#include "../conform.h"

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_EVENT_TRACING)

/* The put is not exported, but perf_tp_event() ends with it, and for no events does little else. */
static void put(int rctx)
{
	struct trace_entry entry;
	HLIST_HEAD(no_events);

	preempt_disable();
	perf_tp_event(0, 0, &entry, sizeof(entry), NULL, &no_events, rctx, NULL);
	preempt_enable();
}

static const struct contract_guard guard = {
	perf_swevent_get_recursion_context, put,
	LACKS_PREEMPT_OFF | LACKS_PREEMPTIBLE_CALLER | LACKS_RT_SOFTIRQ
};

CONFORM_MODULE(&guard);
#else
CONFORM_MODULE(NULL);
#endif
