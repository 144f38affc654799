// SPDX-License-Identifier: GPL-2.0
/* Keeping a perf event's count, and its mmap page, up with a probe. */

#include "perf/event.h"

/* A probe on the publishing code itself would make the page stale every time. */
#define PUBLISH_TRIES	8

static __always_inline bool swguard_listener_is_linked(const struct swguard_listener *listener)
{
	return listener->sampling || listener->live;
}

/*
 * perf_event_update_userpage() must not nest, and the guard does not keep two
 * levels from one event. So an interrupt leaves its count to the level below.
 * An event that was never mapped may share another's page, and keeps off it.
 */
void __hit_path swguard_listener_publish(struct swguard_listener *listener)
{
	int tries = PUBLISH_TRIES;

	if (!READ_ONCE(listener->mapped))
		return;
	if (READ_ONCE(listener->publishing)) {
		WRITE_ONCE(listener->stale, true);
		return;
	}
	do {
		WRITE_ONCE(listener->publishing, true);
		WRITE_ONCE(listener->stale, false);
		perf_event_update_userpage(listener->event);
		WRITE_ONCE(listener->publishing, false);
	} while (READ_ONCE(listener->stale) && --tries);
}

void __hit_path swguard_listener_refusal(struct swguard_probe *probe, int level, bool may_call_out)
{
	struct swguard_listener *listener = swguard_listener_first(probe);

	for (; listener; listener = READ_ONCE(listener->next)) {
		if (!(READ_ONCE(listener->following) & BIT(SWGUARD_REFUSED + level)))
			continue;
		local64_inc(&listener->event->count);
		if (may_call_out)
			swguard_listener_publish(listener);
	}
}

static __always_inline u64 swguard_listener_sum(const struct swguard_listener *listener)
{
	u64 sum = 0;
	int i;

	for (i = 0; i < SWGUARD_MISSED; i++)
		if (listener->counters & BIT(i))
			sum += local64_read(&listener->cpu->count[i]);
	return sum;
}

/* A BPF program or a group's sample can read from an NMI, on top of another read. */
static void __hit_path swguard_listener_catch_up(struct swguard_listener *listener)
{
	struct perf_event *event = listener->event;
	u64 then, now;

	if (swguard_listener_is_linked(listener))
		return;
	do {
		then = local64_read(&event->hw.prev_count);
		now = swguard_listener_sum(listener);
	} while (local64_cmpxchg(&event->hw.prev_count, then, now) != then);
	local64_add(now - then, &event->count);
}

void __hit_path swguard_listener_read(struct swguard_listener *listener)
{
	if (READ_ONCE(listener->following))
		swguard_listener_catch_up(listener);
}

void swguard_listener_start(struct swguard_listener *listener)
{
	struct perf_event *event = listener->event;

	if (SWGUARD_CAN_SAMPLE && listener->sampling)
		swguard_sampler_start(&listener->sampler, event);
	if (listener->following || listener->sampler.spent)
		return;
	local64_set(&event->hw.prev_count, swguard_listener_sum(listener));
	WRITE_ONCE(event->hw.state, 0);
	WRITE_ONCE(listener->following, listener->counters);
}

void __hit_path swguard_listener_stop(struct swguard_listener *listener)
{
	if (!listener->following)
		return;
	WRITE_ONCE(listener->following, 0);
	WRITE_ONCE(listener->event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
	swguard_listener_catch_up(listener);
}

/* The link that leads to the listener, or to where it belongs. */
static struct swguard_listener **swguard_listener_link(struct swguard_listener *listener)
{
	struct swguard_listener **link = &listener->cpu->listeners;

	while (*link && *link < listener)
		link = &(*link)->next;
	return link;
}

void swguard_listener_add(struct swguard_listener *listener)
{
	struct swguard_listener **link;

	listener->cpu = this_cpu_ptr(listener->probe->cpu);
	listener->sampler.spent = false;
	listener->event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!swguard_listener_is_linked(listener))
		return;
	link = swguard_listener_link(listener);
	WRITE_ONCE(listener->next, *link);
	WRITE_ONCE(*link, listener);
}

void swguard_listener_del(struct swguard_listener *listener)
{
	swguard_listener_stop(listener);
	if (swguard_listener_is_linked(listener))
		WRITE_ONCE(*swguard_listener_link(listener), listener->next);
}
