/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_EVENT_H
#define _SWGUARD_PERF_EVENT_H

#include "core/probe.h"

#ifdef CONFIG_PERF_EVENTS

#include "perf/sample.h"

/*
 * Our side of a perf event. One that only counts costs a hit nothing: it reads
 * the probe's own counters when perf asks. One that samples or is live has to
 * hear of each hit, and is linked to the probe while it is on a CPU.
 *
 * perf adds and deletes events by IPI, in the middle of a hit, and frees them
 * with no grace period. So a listener is freed by RCU, an unlinked one keeps its
 * next pointer, and a list is sorted by address: however it is relinked under a
 * walker, the walker only moves forwards, and meets no listener twice.
 */
struct swguard_listener {
	struct swguard_sampler sampler;
	struct swguard_listener *next;
	struct perf_event *event;
	struct swguard_probe *probe;
	struct swguard_probe_cpu *cpu;	/* while added */
	unsigned long counters;		/* a bit for each of the probe's that it follows */
	unsigned long following;	/* the same while started, or else 0 */
	bool sampling;
	bool live;
	bool mapped;
	bool publishing;
	bool stale;
	struct rcu_head rcu;
};

static __always_inline struct swguard_listener *swguard_listener_first(struct swguard_probe *probe)
{
	return READ_ONCE(raw_cpu_ptr(probe->cpu)->listeners);
}

/* Deal with the usual case, a lone sampler that is not due, or else change nothing. */
static __always_inline bool swguard_listener_quiet_hit(struct swguard_probe *probe, int level)
{
	struct swguard_listener *listener = swguard_listener_first(probe);
	s64 left;

	if (unlikely(!listener))
		return false;
	left = local64_read(&listener->sampler.left);
	if (unlikely(left <= 1 || READ_ONCE(listener->next) || listener->live ||
		     !(READ_ONCE(listener->following) & BIT(SWGUARD_ADMITTED + level)) ||
		     local64_cmpxchg(&listener->sampler.left, left, left - 1) != left))
		return false;
	local64_inc(&listener->event->count);
	return true;
}

void swguard_listener_publish(struct swguard_listener *listener);

static __always_inline void swguard_listener_hit(struct swguard_hit *hit)
{
	struct swguard_listener *listener = swguard_listener_first(hit->probe);

	for (; listener; listener = READ_ONCE(listener->next)) {
		if (!(READ_ONCE(listener->following) & BIT(SWGUARD_ADMITTED + hit->level)))
			continue;
		if (SWGUARD_CAN_SAMPLE && listener->sampling)
			swguard_sampler_hit(&listener->sampler, listener->event, hit);
		else
			local64_inc(&listener->event->count);
		if (listener->live)
			swguard_listener_publish(listener);
	}
}

void swguard_listener_refusal(struct swguard_probe *probe, int level, bool may_call_out);

/* These run on the event's CPU with interrupts off. */
void swguard_listener_add(struct swguard_listener *listener);
void swguard_listener_del(struct swguard_listener *listener);
void swguard_listener_start(struct swguard_listener *listener);
void swguard_listener_stop(struct swguard_listener *listener);
void swguard_listener_read(struct swguard_listener *listener);

#else

static inline bool swguard_listener_quiet_hit(struct swguard_probe *probe, int level)
{
	return true;
}

static inline void swguard_listener_hit(struct swguard_hit *hit) { }

static inline void swguard_listener_refusal(struct swguard_probe *probe, int level,
					    bool may_call_out)
{
}

#endif

#endif /* _SWGUARD_PERF_EVENT_H */
