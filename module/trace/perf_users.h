/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf can sample each of our trace events. Such a sample can start a storm or corrupt a call
 * chain, just as a sample of our PMU can, so it goes through the same checks as in perf/sample.c.
 */
#ifndef _SWGUARD_TRACE_PERF_USERS_H
#define _SWGUARD_TRACE_PERF_USERS_H

#include "borrowed/bpf_busy.h"
#include "perf/nesting.h"
#include "perf/regs.h"
#include "perf/storm.h"
#include "perf/trap.h"

/**
 * struct swguard_perf_users - a trace event's users on this CPU, other than tracefs
 * @events: perf's events on the trace event
 * @has_bpf: the trace event has a BPF program
 * @has_callback: the tracepoint has another module's callback
 * @watched: the output can start a storm or nest in a sample, or one of @events has attr.sigtrap
 * @was_pending: if @watched, a wakeup of one of @events was pending before the output
 * @quiet: the output has to go through swguard_perf_users_deliver(), and so send no SIGTRAP
 * @irq_flags: the state of interrupts before swguard_perf_users_begin()
 * @regs: the registers for perf's samples
 * @ip: if those are the hit's own, what their instruction pointer was
 *
 * tracefs cannot keep a storm going, because it wakes a reader only once each time that the reader
 * has gone to sleep.
 */
struct swguard_perf_users {
	struct hlist_head *events;
	bool has_bpf, has_callback, watched, was_pending, quiet;
	unsigned long irq_flags;
	struct pt_regs *regs;
	unsigned long ip;
};

static __always_inline bool swguard_perf_users_exist(const struct swguard_perf_users *users)
{
	return !hlist_empty(users->events) || users->has_bpf || users->has_callback;
}

bool swguard_perf_users_watch(struct swguard_perf_users *users, const struct swguard_hit *hit);
void swguard_perf_users_unwatch(const struct swguard_perf_users *users,
				const struct swguard_hit *hit);
struct hlist_head *swguard_perf_users_deliver(const struct swguard_perf_users *users, u16 type,
					      void *entry, int size, int rctx);

static __always_inline void swguard_perf_users_end(const struct swguard_perf_users *users,
						   const struct swguard_hit *hit)
{
	if (unlikely(users->watched))
		swguard_perf_users_unwatch(users, hit);
	if (users->regs == hit->context)
		instruction_pointer_set(users->regs, users->ip);
	local_irq_restore(users->irq_flags);
}

/*
 * Get ready to fire a trace event that perf or BPF uses. The first three members of @users are set,
 * and @own is room for registers in the caller's frame. Returns false if the event must be
 * withheld, and has then counted the hit as unsampled.
 *
 * After true, interrupts stay off until swguard_perf_users_end(), so that perf cannot change its
 * list. For that long a kind's own registers point at the hit, which is cheaper than a copy.
 */
static __always_inline bool swguard_perf_users_begin(struct swguard_perf_users *users,
						     const struct swguard_hit *hit,
						     struct pt_regs *own)
{
	struct hlist_node *node;

	local_irq_save(users->irq_flags);
	if (hit->probe->kind->context_is_regs) {
		users->regs = swguard_hit_regs(hit);
		users->ip = instruction_pointer(users->regs);
		instruction_pointer_set(users->regs, hit->ip);
	} else {
		users->regs = swguard_regs_above(own, hit);
	}
	users->quiet = false;
	users->watched = swguard_storm_possible(hit->level, users->irq_flags) ||
			 swguard_nesting_possible();
	hlist_for_each(node, users->events)
		if (unlikely(swguard_event_has_trap(hlist_entry(node, struct perf_event,
								hlist_entry))))
			users->watched = true;
	if (likely(!users->watched) || swguard_perf_users_watch(users, hit)) {
		/* The event still fires, because swguard_hit may have other users. */
		if (unlikely(users->has_bpf) && swguard_bpf_is_busy())
			swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
		return true;
	}
	swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	users->watched = false;
	swguard_perf_users_end(users, hit);
	return false;
}

#endif /* _SWGUARD_TRACE_PERF_USERS_H */
