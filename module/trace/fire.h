/* SPDX-License-Identifier: GPL-2.0 */
/* Firing swguard:NAME_hit. The part for tracefs is inline, to keep up with the kernel's events. */
#ifndef _SWGUARD_TRACE_FIRE_H
#define _SWGUARD_TRACE_FIRE_H

#include <linux/rculist.h>

#include "fields/entry.h"
#include "fields/typed.h"
#include "trace/probe_event.h"

void swguard_probe_event_to_perf(struct swguard_hit *hit, struct hlist_head *events, size_t size);

#if SWGUARD_CAN_ADD_EVENTS

static __always_inline void swguard_probe_event_to_tracefs(const struct swguard_probe *probe,
							   const struct swguard_hit *hit,
							   struct trace_event_file *file,
							   size_t size)
{
	struct trace_event_buffer buffer __uninitialized;
	void *entry;

	if (trace_trigger_soft_disabled(file))
		return;
	entry = trace_event_buffer_reserve(&buffer, file, size);
	if (!entry)
		return;
	swguard_entry_write(entry, size, hit);
	if (probe->kind->has_registers)
		swguard_event_buffer_set_regs(&buffer, swguard_hit_regs(hit));
	trace_event_buffer_commit(&buffer);
}

/* Fetch the fields that the filter has left, and return the size of the entry. */
static __always_inline size_t swguard_probe_event_prepare(const struct swguard_probe *probe,
							  struct swguard_hit *hit)
{
	if (likely(hit->fields->all_direct))
		return swguard_entry_fixed_size(hit->fields);
	if (swguard_probe_is_created(probe))
		swguard_typed_fetch(hit);
	else
		swguard_fetch_all(hit);
	return swguard_entry_size(hit);
}

/* The caller holds the guard, and so is an RCU reader. */
static __always_inline void swguard_probe_event_fire(const struct swguard_probe *probe,
						     struct swguard_hit *hit)
{
	struct swguard_probe_event *event = probe->event;
	/* Pairs with the release in swguard_probe_event_enable(). */
	struct hlist_head __percpu *lists = smp_load_acquire(&event->perf_events);
	struct hlist_node *node = rcu_dereference_raw(hlist_first_rcu(&event->files));
	struct hlist_head *perf_events = NULL;
	size_t size;

	/* perf may be following only some other task. */
	if (lists &&
	    (!hlist_empty(raw_cpu_ptr(lists)) || rcu_access_pointer(event->call.prog_array)))
		perf_events = raw_cpu_ptr(lists);
	else if (!node)
		return;
	size = swguard_probe_event_prepare(probe, hit);
	for (; node; node = rcu_dereference_raw(hlist_next_rcu(node)))
		swguard_probe_event_to_tracefs(probe, hit, swguard_file_of(node), size);
	if (perf_events)
		swguard_probe_event_to_perf(hit, perf_events, size);
}

#else
#define swguard_probe_event_fire(...)	do { } while (0)
#endif

#endif /* _SWGUARD_TRACE_FIRE_H */
