/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our state for one perf event, and how a hit reaches it.
 *
 * An event that only counts costs a hit nothing: it reads the probe's own counters when perf asks.
 * An event that samples or is live has to see each hit, so it is linked to the probe's per-CPU list
 * while perf has it scheduled on that CPU.
 *
 * perf adds and deletes events by IPI, in the middle of a hit, and calls event->destroy with no
 * grace period. So our state is freed by RCU, an unlinked event keeps its next pointer, and the
 * list is sorted by a fixed rank: however the list is relinked under a hit that walks it, that hit
 * only moves forwards, and meets no event twice.
 *
 * The rank is the reverse of the order in which perf adds events: by the age of the group, and then
 * of the event. So a group's members have counted a hit before its leader takes the sample that
 * reads or disables them, as with the kernel's own events. A context switch deletes and adds all of
 * a task's events, so each search for a place begins where the last one ended.
 */
#ifndef _SWGUARD_PERF_EVENT_H
#define _SWGUARD_PERF_EVENT_H

#include "core/hit.h"
#include "core/probe.h"

#ifdef CONFIG_PERF_EVENTS

#include "perf/sample.h"

/**
 * struct swguard_perf_event - our side of one perf event
 * @sampler: the period and limits of a sampling event. The perf event's pmu_private points
 *           at this member, so that perf/sample.c need not know the rest.
 * @next: the next event on the list of @cpu
 * @link: the pointer that points at the event, while it is on that list
 * @hint: if the event is the first on that list: the event behind which one was last linked, or
 *        NULL. Keeping it here saves each probe a word on every CPU.
 * @rank: the ids of the event's first group leader and of the event
 * @event: the kernel's side, which perf also frees by RCU
 * @probe: the probe, of which the event holds a reference
 * @cpu: the probe's state on the CPU where perf last added the event
 * @counter_mask: BIT(counter) for each enum swguard_counter that the event counts
 * @active_mask: equal to @counter_mask while the event is started, and 0 while it is stopped
 * @sampling: the event takes samples
 * @live: the event has the term "live", so each hit publishes the count in the mmap page
 * @mapped: the event's own descriptor has been mapped, so that page is the event's to write
 * @publishing: swguard_perf_event_write_page() is writing the page
 * @stale: an interrupt has changed the count since that write began
 * @rcu: for freeing this structure
 *
 * Except for @mapped, the members change only on the CPU where the event is scheduled.
 */
struct swguard_perf_event {
	struct swguard_sampler sampler;
	struct swguard_perf_event *next;
	struct swguard_perf_event **link, *hint;
	struct {
		u64 group, own;
	} rank;
	struct perf_event *event;
	struct swguard_probe *probe;
	struct swguard_probe_cpu *cpu;
	unsigned long counter_mask;
	unsigned long active_mask;
	bool sampling;
	bool live;
	bool mapped;
	bool publishing;
	bool stale;
	struct rcu_head rcu;
};

static_assert(SWGUARD_NR_COUNTERS <= BITS_PER_LONG);

static __always_inline struct swguard_perf_event *
swguard_perf_event_first(struct swguard_probe *probe)
{
	return this_cpu_read(probe->cpu->perf_events);
}

/*
 * Deal with a hit that needs no output from perf: the probe has no event on its list, or a single
 * sampling event whose period the hit does not end. Otherwise change nothing and return false.
 */
static __always_inline bool swguard_perf_event_try_count(struct swguard_probe *probe, int level)
{
	struct swguard_perf_event *pevent = swguard_perf_event_first(probe);
	u64 hits;

	if (!pevent)
		return true;
	/* If an interrupt's hit comes between, try again: in the slot we could refuse the next. */
	do {
		hits = local64_read(&pevent->sampler.hits);
		if (unlikely(hits + 1 >= READ_ONCE(pevent->event->hw.sample_period) ||
			     READ_ONCE(pevent->next) || pevent->live ||
			     !(READ_ONCE(pevent->active_mask) & BIT(SWGUARD_ADMITTED + level))))
			return false;
	} while (unlikely(local64_cmpxchg(&pevent->sampler.hits, hits, hits + 1) != hits));
	local64_inc(&pevent->event->count);
	return true;
}

void swguard_perf_event_write_page(struct swguard_perf_event *pevent);

/*
 * After PERF_EVENT_IOC_SET_OUTPUT, an event that was never mapped shares another event's page. It
 * must not write its own count there.
 */
static __always_inline void swguard_perf_event_publish(struct swguard_perf_event *pevent)
{
	if (READ_ONCE(pevent->mapped))
		swguard_perf_event_write_page(pevent);
}

/* Give an admitted hit to each started event on this CPU that wants the hit's level. */
static __always_inline void swguard_perf_event_hit(struct swguard_probe *probe,
						   struct swguard_hit *hit)
{
	struct swguard_perf_event *pevent = swguard_perf_event_first(probe);

	for (; pevent; pevent = READ_ONCE(pevent->next)) {
		if (!(READ_ONCE(pevent->active_mask) & BIT(SWGUARD_ADMITTED + hit->level)))
			continue;
		if (SWGUARD_CAN_SAMPLE && pevent->sampling)
			swguard_sampler_hit(&pevent->sampler, pevent->event, hit);
		else
			local64_inc(&pevent->event->count);
		if (pevent->live)
			swguard_perf_event_publish(pevent);
	}
}

/* Count a refused hit in the live events that have the term "refused". */
static __always_inline void swguard_perf_event_refusal(struct swguard_probe *probe, int level,
						       bool may_publish)
{
	struct swguard_perf_event *pevent = swguard_perf_event_first(probe);

	for (; pevent; pevent = READ_ONCE(pevent->next)) {
		if (!(READ_ONCE(pevent->active_mask) & BIT(SWGUARD_REFUSED + level)))
			continue;
		local64_inc(&pevent->event->count);
		if (may_publish)
			swguard_perf_event_publish(pevent);
	}
}

void swguard_perf_event_withhold(struct swguard_probe *probe, int level, bool may_publish);

/* The PMU's callbacks of the same names call these, on the event's CPU with interrupts off. */
void swguard_perf_event_add(struct swguard_perf_event *pevent);
void swguard_perf_event_del(struct swguard_perf_event *pevent);
void swguard_perf_event_start(struct swguard_perf_event *pevent);
void swguard_perf_event_stop(struct swguard_perf_event *pevent);
void swguard_perf_event_read(struct swguard_perf_event *pevent);

#else

static inline bool swguard_perf_event_try_count(struct swguard_probe *probe, int level)
{
	return true;
}

static inline void swguard_perf_event_hit(struct swguard_probe *probe, struct swguard_hit *hit) { }

static inline void swguard_perf_event_refusal(struct swguard_probe *probe, int level,
					      bool may_publish)
{
}

static inline void swguard_perf_event_withhold(struct swguard_probe *probe, int level,
					       bool may_publish)
{
}

#endif

#endif /* _SWGUARD_PERF_EVENT_H */
