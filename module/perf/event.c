// SPDX-License-Identifier: GPL-2.0
/* Keeping a perf event's count and mmap page up to date. event.h describes its lifetime. */

#include "perf/event.h"

/*
 * A refused probe inside perf_event_update_userpage() can make the page stale on every try, so the
 * tries need a limit. Interrupts alone hardly ever land in so many writes in a row.
 */
#define PUBLISH_TRIES	8

/* Whether the event is on its probe's list while it is scheduled, and so counts hit by hit. */
static __always_inline bool swguard_perf_event_is_linked(const struct swguard_perf_event *pevent)
{
	return pevent->sampling || pevent->live;
}

/*
 * Write the count to the event's mmap page.
 *
 * perf_event_update_userpage() must not nest, and the guard lets hits at two levels reach the same
 * event. So an interrupt that finds a write under way only sets pevent->stale, and the interrupted
 * write is then repeated.
 */
void __hit_path swguard_perf_event_write_page(struct swguard_perf_event *pevent)
{
	int tries = PUBLISH_TRIES;

	if (READ_ONCE(pevent->publishing)) {
		WRITE_ONCE(pevent->stale, true);
		return;
	}
	do {
		WRITE_ONCE(pevent->publishing, true);
		WRITE_ONCE(pevent->stale, false);
		perf_event_update_userpage(pevent->event);
		WRITE_ONCE(pevent->publishing, false);
	} while (READ_ONCE(pevent->stale) && --tries);
}

/* Count an admitted hit that cannot be sampled. A sample that is due counts as unsampled. */
void __hit_path swguard_perf_event_withhold(struct swguard_probe *probe, int level,
					    bool may_publish)
{
	struct swguard_perf_event *pevent = swguard_perf_event_first(probe);
	u64 period;

	for (; pevent; pevent = READ_ONCE(pevent->next)) {
		if (!(READ_ONCE(pevent->active_mask) & BIT(SWGUARD_ADMITTED + level)))
			continue;
		local64_inc(&pevent->event->count);
		if (pevent->sampling &&
		    swguard_sampler_advance(&pevent->sampler, pevent->event, &period))
			swguard_probe_count(probe, SWGUARD_UNSAMPLED);
		if (pevent->live && may_publish)
			swguard_perf_event_publish(pevent);
	}
}

static __always_inline u64 swguard_perf_event_sum(const struct swguard_perf_event *pevent)
{
	u64 sum = 0;
	int i;

	for (i = 0; i < SWGUARD_MISSED; i++)
		if (pevent->counter_mask & BIT(i))
			sum += local64_read(&pevent->cpu->count[i]);
	return sum;
}

/*
 * For an event that only counts, add what the probe's counters have gained since the last call. A
 * BPF program or a group's sample can read the event from an NMI that interrupts another read. The
 * cmpxchg makes sure that only one of the two adds each hit.
 */
static void __hit_path swguard_perf_event_catch_up(struct swguard_perf_event *pevent)
{
	struct perf_event *event = pevent->event;
	u64 then, now;

	if (swguard_perf_event_is_linked(pevent))
		return;
	do {
		then = local64_read(&event->hw.prev_count);
		now = swguard_perf_event_sum(pevent);
	} while (local64_cmpxchg(&event->hw.prev_count, then, now) != then);
	local64_add(now - then, &event->count);
}

void __hit_path swguard_perf_event_read(struct swguard_perf_event *pevent)
{
	if (READ_ONCE(pevent->active_mask))
		swguard_perf_event_catch_up(pevent);
}

void __hit_path swguard_perf_event_start(struct swguard_perf_event *pevent)
{
	struct perf_event *event = pevent->event;

	if (SWGUARD_CAN_SAMPLE && pevent->sampling)
		swguard_sampler_start(&pevent->sampler, event);
	if (pevent->active_mask || pevent->sampler.limit_reached)
		return;
	if (!swguard_perf_event_is_linked(pevent))
		local64_set(&event->hw.prev_count, swguard_perf_event_sum(pevent));
	WRITE_ONCE(event->hw.state, 0);
	WRITE_ONCE(pevent->active_mask, pevent->counter_mask);
}

void __hit_path swguard_perf_event_stop(struct swguard_perf_event *pevent)
{
	if (!pevent->active_mask)
		return;
	WRITE_ONCE(pevent->active_mask, 0);
	WRITE_ONCE(pevent->event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
	swguard_perf_event_catch_up(pevent);
}

static bool swguard_perf_event_precedes(const struct swguard_perf_event *a,
					const struct swguard_perf_event *b)
{
	return a->rank.group == b->rank.group ? a->rank.own > b->rank.own :
						a->rank.group > b->rank.group;
}

static void swguard_perf_event_link(struct swguard_perf_event *pevent)
{
	struct swguard_perf_event **first = &pevent->cpu->perf_events, **link;
	struct swguard_perf_event *before = *first ? (*first)->hint : NULL;

	if (before && !swguard_perf_event_precedes(before, pevent))
		before = NULL;
	link = before ? &before->next : first;
	for (; *link && swguard_perf_event_precedes(*link, pevent); link = &before->next)
		before = *link;
	if (*link)
		(*link)->link = &pevent->next;
	pevent->link = link;
	WRITE_ONCE(pevent->next, *link);
	WRITE_ONCE(*link, pevent);
	(*first)->hint = before;
	pevent->cpu->extra_work += SWGUARD_WORK_ITEM;
}

static void swguard_perf_event_unlink(struct swguard_perf_event *pevent)
{
	pevent->cpu->extra_work -= SWGUARD_WORK_ITEM;
	WRITE_ONCE(*pevent->link, pevent->next);
	if (pevent->next)
		pevent->next->link = pevent->link;
	if (pevent->cpu->perf_events)
		pevent->cpu->perf_events->hint = NULL;
}

void swguard_perf_event_add(struct swguard_perf_event *pevent)
{
	pevent->cpu = this_cpu_ptr(pevent->probe->cpu);
	pevent->sampler.limit_reached = false;
	pevent->event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (swguard_perf_event_is_linked(pevent))
		swguard_perf_event_link(pevent);
}

void swguard_perf_event_del(struct swguard_perf_event *pevent)
{
	swguard_perf_event_stop(pevent);
	if (swguard_perf_event_is_linked(pevent))
		swguard_perf_event_unlink(pevent);
}
