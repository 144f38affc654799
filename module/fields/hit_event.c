// SPDX-License-Identifier: GPL-2.0
/* The trace event as an output: firing it, with the same care for its perf events as for ours. */

#include <linux/trace_events.h>

#include "core/emit.h"
#include "perf/nesting.h"
#include "core/record.h"
#include "sources/tracepoint.h"
#include "perf/wakeup.h"

#define CREATE_TRACE_POINTS
#include "fields/hit_event.h"

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_PERF_EVENTS)

/**
 * struct swguard_trace_users - who hears of the trace event on this CPU, besides tracefs
 * @events: perf's events on it; &no_events if perf is not a user
 * @opaque: a BPF program or another module does, and may wake anybody
 *
 * tracefs wakes a reader once each time that it has gone to sleep, so it cannot
 * keep a loop going in the kernel. A probe of ours on the event is always refused.
 */
struct swguard_trace_users {
	struct hlist_head *events;
	bool opaque;
};

static struct hlist_head no_events;

/* perf frees its lists a grace period after it has unregistered its callback, and no sooner. */
static __always_inline struct swguard_trace_users swguard_trace_users(void)
{
	struct tracepoint_func *callback = rcu_dereference_raw(__tracepoint_swguard_hit.funcs);
	struct trace_event_call *call = &event_swguard_hit;
	struct swguard_trace_users users = { .events = &no_events };

	for (; callback && callback->func; callback++) {
		if (callback->func == call->class->perf_probe)
			users.events = raw_cpu_ptr(call->perf_events);
		else if (callback->func != call->class->probe &&
			 callback->func != swguard_tracepoint_hit)
			users.opaque = true;
	}
	users.opaque |= !!rcu_access_pointer(call->prog_array);
	return users;
}

/* With interrupts off, which keeps perf from changing its list. Returns whether it fired. */
static __always_inline bool swguard_trace_fire_carefully(struct swguard_hit *hit,
							 struct swguard_trace_users users,
							 bool may_storm)
{
	bool before = false, after = false;
	struct perf_event *event;

	if (may_storm && !swguard_storm_admit(hit))
		return false;
	hlist_for_each_entry(event, users.events, hlist_entry)
		if (swguard_nesting_would_spoil(&event->attr, hit))
			return false;

	hlist_for_each_entry(event, users.events, hlist_entry) {
		before |= swguard_wakeup_is_pending(event);
		swguard_wakeup_hold_trap(event, hit->level);
	}
	trace_swguard_hit(hit->probe->name, hit->record);
	hlist_for_each_entry(event, users.events, hlist_entry) {
		swguard_wakeup_release_trap(event, hit->level);
		after |= swguard_wakeup_is_pending(event);
	}
	if (may_storm)
		swguard_storm_note(hit, swguard_wakeup_of(before, after, users.opaque));
	return true;
}

void __hit_path swguard_trace_fire(struct swguard_hit *hit)
{
	struct swguard_trace_users users = swguard_trace_users();
	struct swguard_record *record = swguard_record_of(hit);
	unsigned long flags;

	if (hlist_empty(users.events) && !users.opaque) {
		trace_swguard_hit(hit->probe->name, record);
		return;
	}
	local_irq_save(flags);
	if (!swguard_trace_fire_carefully(hit, users, swguard_storm_possible(hit->level, flags)))
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	local_irq_restore(flags);
}

#else

void __hit_path swguard_trace_fire(struct swguard_hit *hit)
{
	trace_swguard_hit(hit->probe->name, swguard_record_of(hit));
}

#endif
