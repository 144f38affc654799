// SPDX-License-Identifier: GPL-2.0
/* Making, enabling and removing swguard:NAME_hit. probe_event.h describes its lifetime. */

#include <linux/rculist.h>
#include <linux/slab.h>

#include "borrowed/event_eprobe.h"
#include "borrowed/event_mutex.h"
#include "core/registry.h"
#include "perf/access.h"
#include "trace/format.h"
#include "trace/hit_event.h"
#include "trace/probe_event.h"

#define event_of(c)	container_of(c, struct swguard_probe_event, call)

static LIST_HEAD(added_events);	/* under swguard_registry_mutex */

/* Enable the event for a trace instance's @file, or for perf if @file is NULL. */
static int swguard_probe_event_enable(struct swguard_probe_event *event,
				      struct trace_event_file *file)
{
	struct swguard_file_link *link;

	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	if (!file) {
		/* perf has just allocated the lists. Pairs with swguard_probe_event_fire(). */
		smp_store_release(&event->perf_events, event->call.perf_events);
		return 0;
	}
	link = kmalloc(sizeof(*link), GFP_KERNEL);
	if (!link) {
		module_put(THIS_MODULE);
		return -ENOMEM;
	}
	link->file = file;
	hlist_add_head_rcu(&link->node, &event->files);
	return 0;
}

static void swguard_probe_event_disable(struct swguard_probe_event *event,
					struct trace_event_file *file)
{
	struct swguard_file_link *link;

	hlist_for_each_entry(link, &event->files, node)
		if (link->file == file)
			break;
	if (link) {
		hlist_del_rcu(&link->node);
		swguard_printer_keep_entries(event->printer, file);
	} else {
		WRITE_ONCE(event->perf_events, NULL);
	}
	/* The caller may free the file or perf's lists next, and waits only for tracepoints. */
	synchronize_rcu();
	kfree(link);
	if (READ_ONCE(event->when_off))
		schedule_delayed_work(event->when_off, 0);
	/* Our code outlasts this put, because unloading needs event_mutex to remove the event. */
	module_put(THIS_MODULE);
}

static int swguard_probe_event_reg(struct trace_event_call *call, enum trace_reg type, void *data)
{
	switch (type) {
	case TRACE_REG_REGISTER:
	case TRACE_REG_PERF_REGISTER:
		return swguard_probe_event_enable(event_of(call), data);
	case TRACE_REG_UNREGISTER:
	case TRACE_REG_PERF_UNREGISTER:
		swguard_probe_event_disable(event_of(call), data);
		return 0;
	default:
		return 0;
	}
}

static int swguard_probe_event_perm(struct trace_event_call *call, struct perf_event *perf_event)
{
	int err = swguard_event_mutex_perm(call, perf_event);
	const char *cause;

	if (err || perf_event->parent)
		return err;
	return swguard_access_check(perf_event, &cause) ?:
	       swguard_probe_locked_down(event_of(call)->probe);
}

static int swguard_probe_event_define(struct trace_event_call *call)
{
	/* The kernel keeps pointers to the names, and the probe's own fields can be replaced. */
	event_of(call)->define_error = swguard_format_define(call, event_of(call)->printer->fields);
	return event_of(call)->define_error;
}

/* Returns an event that is freed by kfree(), or NULL. */
struct swguard_probe_event *swguard_probe_event_alloc(struct swguard_probe *probe,
						      const struct swguard_fields *fields)
{
	size_t format_size = swguard_format_describe(NULL, 0, fields) + 1;
	struct swguard_probe_event *event;

	event = kzalloc(struct_size(event, print_fmt, format_size), GFP_KERNEL);
	if (!event)
		return NULL;
	event->probe = probe;
	scnprintf(event->name, sizeof(event->name), "%s" SWGUARD_EVENT_SUFFIX, probe->name);
	swguard_format_describe(event->print_fmt, format_size, fields);
	event->call.print_fmt = event->print_fmt;
	event->call.perf_perm = swguard_probe_event_perm;
	/* A BPF program sees the fields only of an event that claims to be a tracepoint. */
	event->call.flags = TRACE_EVENT_FL_TRACEPOINT | SWGUARD_EVENT_FL_NO_EPROBE;
	return event;
}

int swguard_probe_event_reserve(struct swguard_probe_event *event,
				const struct swguard_fields *fields)
{
	struct swguard_printer *printer = swguard_printer_get(event->name, fields);

	if (!printer)
		return -ENOMEM;
	printer->class.reg = swguard_probe_event_reg;
	swguard_event_class_set_definer(&printer->class, swguard_probe_event_define);
	event->printer = printer;
	event->call.class = &printer->class;
	event->call.tp = &printer->tracepoint;
	event->call.event.type = printer->call.event.type;
	return 0;
}

int swguard_probe_event_add(struct swguard_probe_event *event)
{
	int err;

	/* The boot option tp_printk prints through the event itself. */
	event->call.event.funcs = event->printer->call.event.funcs;
	/*
	 * If the event's directory cannot be made, the call succeeds. Most kernels then define no
	 * fields. On the others, swguard_publish_late_events() has to make up for the failure.
	 */
	event->define_error = -ENOMEM;
	err = trace_add_event_call(&event->call);
	if (err)
		return err;
	event->added = true;
	list_add(&event->added_node, &added_events);
	if (event->define_error)
		swguard_probe_event_remove(event);
	return event->define_error;
}

/* The event is not on, so this cannot fail. It does nothing if the event has not been added. */
void swguard_probe_event_remove(struct swguard_probe_event *event)
{
	if (!event->added)
		return;
	/* The kernel frees the id of an event that has funcs, and the id is the printer's. */
	event->call.event.funcs = NULL;
	WARN_ON_ONCE(trace_remove_event_call(&event->call));
	list_del(&event->added_node);
	event->added = false;
}

/* Remove the event for good. */
void swguard_probe_event_release(struct swguard_probe_event *event)
{
	swguard_probe_event_remove(event);
	if (event->printer)
		swguard_printer_put(event->printer);
	event->printer = NULL;
}

/*
 * As swguard_event_mutex_run(). While swguard unloads, perf opens nothing on swguard_hit, which
 * belongs to the module. So this works then only if some probe's event is still in tracefs.
 */
int swguard_probe_event_run_locked(int (*fn)(void *data), void *data)
{
	struct swguard_probe_event *any =
		list_first_entry_or_null(&added_events, struct swguard_probe_event, added_node);

	lockdep_assert_held(&swguard_registry_mutex);
	return swguard_event_mutex_run(any ? &any->call : swguard_hit_event_call(), fn, data);
}
