/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf can sample each of our trace events. Such a sample can start a storm or corrupt a call
 * chain, just as a sample of our PMU can, so it goes through the same checks as in perf/sample.c.
 */
#ifndef _SWGUARD_FIELDS_PERF_USERS_H
#define _SWGUARD_FIELDS_PERF_USERS_H

#include "perf/bpf_busy.h"
#include "perf/nesting.h"
#include "perf/regs.h"
#include "perf/wakeup.h"

/**
 * struct swguard_perf_users - who hears of a trace event on this CPU, besides tracefs
 * @events: perf's events on the trace event
 * @has_bpf: the trace event has a BPF program
 * @opaque: a BPF program or another module's callback is a user, and may wake any task
 * @watched: the output can start a storm or nest in a sample, or one of @events has attr.sigtrap
 * @was_pending: if @watched, a wakeup of one of @events was pending before the output
 * @irq_flags: the state of interrupts before swguard_perf_users_begin()
 * @borrowed: the hit's registers, or NULL if it has none
 * @ip: what the instruction pointer of @borrowed was
 *
 * tracefs cannot keep a storm going, because it wakes a reader only once each time that the reader
 * has gone to sleep.
 */
struct swguard_perf_users {
	struct hlist_head *events;
	bool has_bpf, opaque, watched, was_pending;
	unsigned long irq_flags;
	struct pt_regs *borrowed;
	unsigned long ip;
};

static __always_inline bool swguard_perf_users_exist(const struct swguard_perf_users *users)
{
	return !hlist_empty(users->events) || users->opaque;
}

/* Returns false if the output has to be withheld. */
static __always_inline bool swguard_perf_users_watch(struct swguard_perf_users *users,
						     const struct swguard_hit *hit)
{
	struct perf_event *event;

	if (swguard_storm_possible(hit->level, users->irq_flags) && !swguard_storm_admit(hit))
		return false;
	hlist_for_each_entry(event, users->events, hlist_entry)
		if (swguard_nesting_would_corrupt(&event->attr, hit))
			return false;
	users->was_pending = false;
	hlist_for_each_entry(event, users->events, hlist_entry) {
		users->was_pending |= swguard_wakeup_is_pending(event);
		swguard_wakeup_hold_trap(event, hit->level);
	}
	return true;
}

static __always_inline void swguard_perf_users_unwatch(const struct swguard_perf_users *users,
						       const struct swguard_hit *hit)
{
	struct perf_event *event;
	bool pending = false;

	hlist_for_each_entry(event, users->events, hlist_entry) {
		swguard_wakeup_release_trap(event, hit->level);
		pending |= swguard_wakeup_is_pending(event);
	}
	if (swguard_storm_possible(hit->level, users->irq_flags))
		swguard_storm_account(hit, swguard_wakeup_of(users->was_pending, pending,
							     users->opaque));
}

static __always_inline void swguard_perf_users_end(const struct swguard_perf_users *users,
						   const struct swguard_hit *hit)
{
	if (unlikely(users->watched))
		swguard_perf_users_unwatch(users, hit);
	if (users->borrowed)
		instruction_pointer_set(users->borrowed, users->ip);
	local_irq_restore(users->irq_flags);
}

/**
 * swguard_perf_users_begin() - get ready to fire a trace event that perf or BPF hears of
 * @users: has its first three members set
 * @hit: the hit
 * @own: room for registers, in the caller's frame
 *
 * Interrupts stay off until swguard_perf_users_end(), so that perf cannot change its list. For
 * that long a kind's own registers point at the hit, which is cheaper than a copy of them.
 *
 * Return: The registers for perf's sample. NULL if the event must be withheld: the hit has then
 *         been counted as unsampled, and the caller does not call swguard_perf_users_end().
 */
static __always_inline struct pt_regs *swguard_perf_users_begin(struct swguard_perf_users *users,
								const struct swguard_hit *hit,
								struct pt_regs *own)
{
	struct pt_regs *regs = swguard_hit_regs(hit);
	struct perf_event *event;

	local_irq_save(users->irq_flags);
	users->borrowed = hit->probe->kind->context_is_regs ? regs : NULL;
	if (users->borrowed) {
		users->ip = instruction_pointer(regs);
		instruction_pointer_set(regs, hit->ip);
	} else {
		regs = swguard_regs_above(own, hit);
	}
	users->watched = swguard_storm_possible(hit->level, users->irq_flags) ||
			 swguard_nesting_possible();
	hlist_for_each_entry(event, users->events, hlist_entry)
		if (unlikely(swguard_event_sigtrap_lock(event)))
			users->watched = true;
	if (likely(!users->watched) || swguard_perf_users_watch(users, hit)) {
		/* The event still fires, because swguard_hit may have other users. */
		if (unlikely(users->has_bpf) && swguard_bpf_is_busy())
			swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
		return regs;
	}
	swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	users->watched = false;
	swguard_perf_users_end(users, hit);
	return NULL;
}

#endif /* _SWGUARD_FIELDS_PERF_USERS_H */
