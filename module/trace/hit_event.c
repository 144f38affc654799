// SPDX-License-Identifier: GPL-2.0
/* Firing the trace event swguard:swguard_hit. */

#include <linux/trace_events.h>

#include "borrowed/event_locals.h"
#include "borrowed/event_mutex.h"
#include "compat/trace_events.h"
#include "compat/tracepoint.h"
#include "core/record.h"
#include "fields/fetch.h"
#include "trace/hit_event.h"

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_PERF_EVENTS)
#include "perf/access.h"
#include "trace/perf_users.h"

/* The event shows the hits of every kind of probe, so lockdown closes it as it closes tracefs. */
static int swguard_hit_event_perm(struct trace_event_call *call, struct perf_event *event)
{
	int err = SWGUARD_CAN_ADD_EVENTS ? swguard_event_mutex_perm(call, event) : 0;
	const char *cause;

	if (err || event->parent)
		return err;
	return swguard_access_check(event, &cause) ?: security_locked_down(LOCKDOWN_TRACEFS);
}

#define SWGUARD_PERF_PERM	swguard_hit_event_perm
#include "borrowed/event_perm.h"

/* For TP_fast_assign(), once the entry is complete: change what perf is about to be given. */
static __always_inline void swguard_hit_event_to_perf(const struct swguard_perf_users *users,
						      struct hlist_head **events,
						      struct pt_regs **regs, void *entry, int size,
						      int context)
{
	if (!users || !*events)
		return;
	*regs = users->regs;
	if (unlikely(users->quiet))
		*events = swguard_perf_users_deliver(users, swguard_hit_event_call()->event.type,
						     entry, size, context);
}
#else
#define swguard_hit_event_to_perf(...)
#endif

static __maybe_unused int swguard_hit_event_enable(void)
{
	static_branch_enable(&__swguard_hit_event_key);
	return 0;
}

static __maybe_unused void swguard_hit_event_disable(void)
{
	static_branch_disable(&__swguard_hit_event_key);
}

#define CREATE_TRACE_POINTS
#include "trace/hit_event_def.h"
#undef TRACE_EVENT_FL_TRACEPOINT

static void *own_handler __read_mostly;

/* Build the record and fetch any fields, before interrupts are disabled. */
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
 * The caller is in the tracepoint's read section. call->perf_events is valid there if perf's
 * callback is on the tracepoint, because perf_trace_event_unreg() frees those lists only after
 * tracepoint_synchronize_unregister(). A probe of ours on the tracepoint is no user: it is always
 * refused, because the event fires under the guard.
 */
static __always_inline void swguard_hit_event_find_users(struct swguard_perf_users *users)
{
	struct tracepoint_func *callback = rcu_dereference_raw(__tracepoint_swguard_hit.funcs);
	struct trace_event_call *call = &event_swguard_hit;

	users->events = &no_events;
	users->has_bpf = rcu_access_pointer(call->prog_array);
	users->has_callback = false;
	for (; callback && callback->func; callback++) {
		if (callback->func == call->class->perf_probe) {
			/*
			 * Pairs with the rcu_assign_pointer() in tracepoint_add_func(), which
			 * perf_trace_event_reg() reaches after it has set perf_events.
			 */
			smp_rmb();
			users->events = raw_cpu_ptr(READ_ONCE(call->perf_events));
		} else if (callback->func != call->class->probe && callback->func != own_handler) {
			users->has_callback = true;
		}
	}
}

/* Not inlined, so that a hit needs no room for registers if only tracefs is enabled. */
static noinline void __hit_path swguard_hit_event_fire_checked(struct swguard_hit *hit,
							       struct swguard_perf_users *users)
{
	struct pt_regs own __uninitialized;

	if (!swguard_perf_users_begin(users, hit, &own))
		return;
	trace_swguard_hit(hit->probe->name, hit->record, hit, users);
	swguard_perf_users_end(users, hit);
}

void __hit_path swguard_hit_event_fire(struct swguard_hit *hit)
{
	struct swguard_record *record = swguard_hit_event_prepare(hit);
	struct swguard_perf_users users __uninitialized;

	swguard_tracepoint_read_scope();
	swguard_hit_event_find_users(&users);
	if (swguard_perf_users_exist(&users))
		swguard_hit_event_fire_checked(hit, &users);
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
}
