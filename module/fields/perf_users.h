/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf can sample each of our trace events. Such a sample can start a storm or corrupt a call
 * chain, just as a sample of our PMU can, so it goes through the same checks as in perf/sample.c.
 */
#ifndef _SWGUARD_FIELDS_PERF_USERS_H
#define _SWGUARD_FIELDS_PERF_USERS_H

#include "perf/nesting.h"
#include "perf/regs.h"
#include "perf/wakeup.h"

/**
 * struct swguard_perf_users - who hears of a trace event on this CPU, besides tracefs
 * @events: perf's events on the trace event
 * @opaque: a BPF program or another module's callback is a user, and may wake any task
 * @irq_flags: the state of interrupts before swguard_perf_users_begin()
 * @was_pending: a wakeup of one of @events was pending then
 *
 * tracefs cannot keep a storm going, because it wakes a reader only once each time that the reader
 * has gone to sleep.
 */
struct swguard_perf_users {
	struct hlist_head *events;
	bool opaque;
	unsigned long irq_flags;
	bool was_pending;
};

static __always_inline bool swguard_perf_users_exist(const struct swguard_perf_users *users)
{
	return !hlist_empty(users->events) || users->opaque;
}

static __always_inline bool swguard_perf_users_admit(const struct swguard_perf_users *users,
						     const struct swguard_hit *hit)
{
	struct perf_event *event;

	if (swguard_storm_possible(hit->level, users->irq_flags) && !swguard_storm_admit(hit))
		return false;
	hlist_for_each_entry(event, users->events, hlist_entry)
		if (swguard_nesting_would_corrupt(&event->attr, hit))
			return false;
	return true;
}

/**
 * swguard_perf_users_begin() - get ready to fire a trace event that perf or BPF hears of
 * @users: has its first two members set
 * @hit: the hit
 * @own: room for registers, in the caller's frame
 *
 * Interrupts stay off until swguard_perf_users_end(), so that perf cannot change its list.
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

	if (!swguard_regs_fit(hit))
		regs = swguard_regs_make(own, hit);
	local_irq_save(users->irq_flags);
	if (!swguard_perf_users_admit(users, hit)) {
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
		local_irq_restore(users->irq_flags);
		return NULL;
	}
	users->was_pending = false;
	hlist_for_each_entry(event, users->events, hlist_entry) {
		users->was_pending |= swguard_wakeup_is_pending(event);
		swguard_wakeup_hold_trap(event, hit->level);
		/* With a system call's user registers, perf would drop the hit for such an event. */
		if (event->attr.exclude_user && user_mode(regs))
			regs = swguard_regs_of_caller(own);
	}
	return regs;
}

static __always_inline void swguard_perf_users_end(const struct swguard_perf_users *users,
						   const struct swguard_hit *hit)
{
	struct perf_event *event;
	bool pending = false;

	hlist_for_each_entry(event, users->events, hlist_entry) {
		swguard_wakeup_release_trap(event, hit->level);
		pending |= swguard_wakeup_is_pending(event);
	}
	if (swguard_storm_possible(hit->level, users->irq_flags))
		swguard_storm_account(hit,
				      swguard_wakeup_of(users->was_pending, pending, users->opaque));
	local_irq_restore(users->irq_flags);
}

#endif /* _SWGUARD_FIELDS_PERF_USERS_H */
