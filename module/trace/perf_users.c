// SPDX-License-Identifier: GPL-2.0
/* The rare cases of perf_users.h. Interrupts are off throughout. */

#include <linux/trace_events.h>

#include "borrowed/perf_context.h"
#include "trace/perf_users.h"

/* Whether the event is plain, and either only counts or samples every firing. */
static __always_inline bool swguard_perf_user_is_simple(struct perf_event *event)
{
	return swguard_direct_is_plain(event) && !atomic_read(&event->event_limit) &&
	       (event->hw.sample_period <= 1 || (event->attr.sample_type & PERF_SAMPLE_PERIOD));
}

/* Returns false if the output has to be withheld. */
bool __hit_path swguard_perf_users_watch(struct swguard_perf_users *users,
					 const struct swguard_hit *hit)
{
	bool needless_trap = false, all_simple = !users->has_bpf;
	struct perf_event *event;

	if (swguard_storm_possible(hit->level, users->irq_flags) && !swguard_storm_admit(hit))
		return false;
	users->was_pending = false;
	hlist_for_each_entry(event, users->events, hlist_entry) {
		if (swguard_nesting_would_corrupt(&event->attr, hit))
			return false;
		users->was_pending |= swguard_wakeup_or_trap_is_pending(event);
		needless_trap |= swguard_trap_is_needless(event);
	}
	if (likely(!needless_trap))
		return true;
	hlist_for_each_entry(event, users->events, hlist_entry)
		all_simple &= swguard_perf_user_is_simple(event);
	users->quiet = all_simple;
	return all_simple || !swguard_storm_traps_loop();
}

void __hit_path swguard_perf_users_unwatch(const struct swguard_perf_users *users,
					   const struct swguard_hit *hit)
{
	struct perf_event *event;
	bool pending = false;

	if (!swguard_storm_possible(hit->level, users->irq_flags))
		return;
	hlist_for_each_entry(event, users->events, hlist_entry)
		pending |= swguard_wakeup_or_trap_is_pending(event);
	swguard_storm_account(hit, swguard_wakeup_of(users->was_pending, pending,
						     users->has_bpf || users->has_callback));
}

/* The checks of perf_tp_event_match(). Only the parent of an inherited event has a filter. */
static __always_inline bool swguard_perf_user_wants(struct perf_event *event, void *entry,
						    struct pt_regs *regs)
{
	struct event_filter *filter = (event->parent ?: event)->filter;

	return !(event->hw.state & PERF_HES_STOPPED) && !swguard_pmu_is_disabled(event->pmu) &&
	       (!event->attr.exclude_kernel || user_mode(regs)) &&
	       (!filter || filter_match_preds(filter, entry));
}

/*
 * Give an entry to each event directly, for a quiet output. The caller holds perf's recursion
 * context @rctx, and then submits the entry to the empty list that this returns, to put it.
 */
__hit_path struct hlist_head *swguard_perf_users_deliver(const struct swguard_perf_users *users,
							 u16 type, void *entry, int size, int rctx)
{
	static HLIST_HEAD(no_events);
	struct perf_event *event;

	/* Have perf fill in the struct trace_entry. With interrupts off, the get cannot fail. */
	swguard_perf_put_context(rctx, entry, type);
	perf_swevent_get_recursion_context();
	hlist_for_each_entry(event, users->events, hlist_entry) {
		if (!swguard_perf_user_wants(event, entry, users->regs))
			continue;
		local64_inc(&event->count);
		if (is_sampling_event(event))
			swguard_direct_sample(event, event->overflow_handler, 1, users->regs, entry,
					      size);
	}
	return &no_events;
}
