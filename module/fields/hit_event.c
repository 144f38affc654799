// SPDX-License-Identifier: GPL-2.0
/*
 * Firing the trace event swguard:swguard_hit.
 *
 * perf can sample the trace event. Such a sample can start a storm or corrupt a call chain, just
 * as a sample of our PMU can, so it goes through the same checks as in perf/sample.c.
 */

#include <linux/trace_events.h>

#include "core/probe.h"
#include "core/record.h"
#include "fields/hit_event.h"
#include "perf/nesting.h"
#include "perf/wakeup.h"

#define CREATE_TRACE_POINTS
#include "fields/hit_event_def.h"

static void *own_handler __read_mostly;

/* Name the callback that our own tracepoint probes register, or NULL if there are none. */
void swguard_hit_event_init(void *tracepoint_handler)
{
	own_handler = tracepoint_handler;
}

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_PERF_EVENTS)

/**
 * struct swguard_hit_event_users - who hears of the trace event on this CPU, besides tracefs
 * @events: perf's events on the trace event, or &no_events if perf is not a user
 * @opaque: a BPF program or another module's callback is a user, and may wake any task
 *
 * Two users cannot keep a storm going, and are ignored. tracefs wakes a reader only once each
 * time that the reader has gone to sleep. A probe of ours on the trace event is always refused,
 * because the event fires under the guard.
 */
struct swguard_hit_event_users {
	struct hlist_head *events;
	bool opaque;
};

static struct hlist_head no_events;

/*
 * call->perf_events is valid if we find perf's callback on the tracepoint: perf frees those lists
 * a grace period after it unregisters the callback, and we have preemption off.
 */
static __always_inline struct swguard_hit_event_users swguard_hit_event_users(void)
{
	struct tracepoint_func *callback = rcu_dereference_raw(__tracepoint_swguard_hit.funcs);
	struct trace_event_call *call = &event_swguard_hit;
	struct swguard_hit_event_users users = { .events = &no_events };

	for (; callback && callback->func; callback++) {
		if (callback->func == call->class->perf_probe)
			users.events = raw_cpu_ptr(call->perf_events);
		else if (callback->func != call->class->probe && callback->func != own_handler)
			users.opaque = true;
	}
	users.opaque |= !!rcu_access_pointer(call->prog_array);
	return users;
}

/* Returns whether the event was fired. Interrupts are off, so perf cannot change its list. */
static __always_inline bool swguard_hit_event_fire_checked(struct swguard_hit *hit,
							   struct swguard_hit_event_users users,
							   bool may_storm)
{
	bool before = false, after = false;
	struct perf_event *event;

	if (may_storm && !swguard_storm_admit(hit))
		return false;
	hlist_for_each_entry(event, users.events, hlist_entry)
		if (swguard_nesting_would_corrupt(&event->attr, hit))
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
		swguard_storm_account(hit, swguard_wakeup_of(before, after, users.opaque));
	return true;
}

void __hit_path swguard_hit_event_fire(struct swguard_hit *hit)
{
	struct swguard_hit_event_users users = swguard_hit_event_users();
	struct swguard_record *record = swguard_record_of(hit);
	unsigned long flags;

	if (hlist_empty(users.events) && !users.opaque) {
		trace_swguard_hit(hit->probe->name, record);
		return;
	}
	local_irq_save(flags);
	if (!swguard_hit_event_fire_checked(hit, users, swguard_storm_possible(hit->level, flags)))
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	local_irq_restore(flags);
}

#else

void __hit_path swguard_hit_event_fire(struct swguard_hit *hit)
{
	trace_swguard_hit(hit->probe->name, swguard_record_of(hit));
}

#endif
