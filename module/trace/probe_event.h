/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace event swguard:NAME_hit, which each probe with fields has.
 *
 * The event is allocated with its probe, and freed with it after an RCU grace period. It is in
 * tracefs only from swguard_probe_event_add() to swguard_probe_event_remove(), and has an id from
 * swguard_probe_event_reserve() to swguard_probe_event_release(). While perf or tracefs has the
 * event enabled, swguard cannot be unloaded, and the probe cannot be removed. Only a typed probe
 * can be destroyed then: see control/orphans.c.
 */
#ifndef _SWGUARD_TRACE_PROBE_EVENT_H
#define _SWGUARD_TRACE_PROBE_EVENT_H

#include <linux/trace_events.h>
#include <linux/workqueue.h>

#include "compat/trace_events.h"
#include "core/hit.h"
#include "core/probe.h"
#include "trace/printer.h"

/* One trace instance's use of an event, in swguard_probe_event.files. */
struct swguard_file_link {
	struct hlist_node node;
	struct trace_event_file *file;
};

#define swguard_file_of(n)	(hlist_entry(n, struct swguard_file_link, node)->file)

/**
 * struct swguard_probe_event - a trace event that is made at run time
 * @files: an RCU list of the trace instances that have enabled the event, or have a trigger
 * @perf_events: @call's per-CPU lists of perf events while perf has enabled it, and else NULL
 * @probe: the probe that the event was made for, and is freed with
 * @orphan_node: in the list of control/orphans.c, while no living probe has the event
 * @when_off: work to schedule whenever a user disables the event, or NULL
 * @added: the tracing core knows the event
 * @added_node: in the list of such events
 * @define_error: the result of defining the event's fields, which the tracing core ignores
 * @call: the event, as the tracing core sees it
 * @printer: has the id, the class and the name of @call; or NULL
 * @name: NAME_hit
 * @print_fmt: the format of @call
 *
 * @files, @perf_events and @added change under the tracing core's event_mutex.
 */
struct swguard_probe_event {
	struct hlist_head files;
	struct hlist_head __percpu *perf_events;
	struct swguard_probe *probe;
	struct list_head orphan_node;
	struct delayed_work *when_off;
	bool added;
	struct list_head added_node;
	int define_error;
	struct trace_event_call call;
	struct swguard_printer *printer;
	char name[SWGUARD_EVENT_NAME_SIZE];
	char print_fmt[];
};

/* Whether the probe has a trace event of its own, and perf or tracefs has enabled it. */
static __always_inline bool swguard_probe_event_is_on(const struct swguard_probe *probe)
{
	const struct swguard_probe_event *event = probe->event;

	return SWGUARD_CAN_ADD_EVENTS && event &&
	       (!hlist_empty(&event->files) || READ_ONCE(event->perf_events));
}

/* The functions below are built only if SWGUARD_CAN_ADD_EVENTS. */
struct swguard_probe_event *swguard_probe_event_alloc(struct swguard_probe *probe,
						      const struct swguard_fields *fields);

/*
 * The callers of the rest hold swguard_registry_mutex. Adding an event, and removing or releasing
 * one that has been added, also needs event_mutex, which swguard_probe_event_run_locked() takes.
 */
int swguard_probe_event_reserve(struct swguard_probe_event *event,
				const struct swguard_fields *fields);
int swguard_probe_event_add(struct swguard_probe_event *event);
void swguard_probe_event_remove(struct swguard_probe_event *event);
void swguard_probe_event_release(struct swguard_probe_event *event);
int swguard_probe_event_run_locked(int (*fn)(void *data), void *data);

#endif /* _SWGUARD_TRACE_PROBE_EVENT_H */
