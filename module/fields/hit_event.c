// SPDX-License-Identifier: GPL-2.0
/* Firing the trace event swguard:swguard_hit. */

#include <linux/trace_events.h>

#include "compat/trace_regs.h"
#include "core/probe.h"
#include "core/record.h"
#include "fields/event_mutex.h"
#include "fields/fetch.h"
#include "fields/hit_event.h"

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_PERF_EVENTS)
#include "fields/perf_users.h"
#endif

#define CREATE_TRACE_POINTS
#include "fields/hit_event_def.h"

#ifdef CONFIG_TRACEPOINTS
/* For <swguard/compat.h>. */
EXPORT_SYMBOL_GPL(__tracepoint_swguard_hit);
#endif

static void *own_handler __read_mostly;

/* Get what the event shows of a hit ready, before interrupts go off. */
static __always_inline struct swguard_record *swguard_hit_event_prepare(struct swguard_hit *hit)
{
	if (swguard_hit_event_packs(hit))
		swguard_fetch_all(hit);
	return swguard_record_of(hit);
}

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_PERF_EVENTS)

struct trace_event_call *swguard_hit_event_call(void)
{
	return &event_swguard_hit;
}

static struct hlist_head no_events;

/*
 * call->perf_events is valid if we find perf's callback on the tracepoint: perf frees those lists
 * a grace period after it unregisters the callback, and we have preemption off. A probe of ours on
 * the tracepoint is no user: it is always refused, because the event fires under the guard.
 */
static __always_inline void swguard_hit_event_find_users(struct swguard_perf_users *users)
{
	struct tracepoint_func *callback = rcu_dereference_raw(__tracepoint_swguard_hit.funcs);
	struct trace_event_call *call = &event_swguard_hit;

	users->events = &no_events;
	users->opaque = rcu_access_pointer(call->prog_array);
	for (; callback && callback->func; callback++) {
		if (callback->func == call->class->perf_probe)
			users->events = raw_cpu_ptr(call->perf_events);
		else if (callback->func != call->class->probe && callback->func != own_handler)
			users->opaque = true;
	}
}

/* Not inlined, so that a hit that only tracefs hears of needs no room for registers. */
static noinline void __hit_path swguard_hit_event_fire_checked(struct swguard_hit *hit,
							       struct hlist_head *events,
							       bool opaque)
{
	struct swguard_perf_users users = { .events = events, .opaque = opaque };
	struct pt_regs own __uninitialized, *regs = swguard_perf_users_begin(&users, hit, &own);

	if (!regs)
		return;
	trace_swguard_hit(hit->probe->name, hit->record, hit, regs);
	swguard_perf_users_end(&users, hit);
}

void __hit_path swguard_hit_event_fire(struct swguard_hit *hit)
{
	struct swguard_record *record = swguard_hit_event_prepare(hit);
	struct swguard_perf_users users;

	swguard_hit_event_find_users(&users);
	if (swguard_perf_users_exist(&users))
		swguard_hit_event_fire_checked(hit, users.events, users.opaque);
	else
		trace_swguard_hit(hit->probe->name, record, hit, NULL);
}

#else

void __hit_path swguard_hit_event_fire(struct swguard_hit *hit)
{
	trace_swguard_hit(hit->probe->name, swguard_hit_event_prepare(hit), hit, NULL);
}

#endif

/* Name the callback that our own tracepoint probes register, or NULL if there are none. */
void swguard_hit_event_init(void *tracepoint_handler)
{
	own_handler = tracepoint_handler;
#if SWGUARD_CAN_ADD_EVENTS
	WRITE_ONCE(event_swguard_hit.perf_perm, swguard_event_mutex_perm);
#endif
}
