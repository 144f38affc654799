// SPDX-License-Identifier: GPL-2.0
/* Making, enabling and firing swguard:NAME_hit. probe_event.h has the rules for its life. */

#include <linux/rculist.h>
#include <linux/slab.h>

#include "fields/entry.h"
#include "fields/event_mutex.h"
#include "fields/fetch.h"
#include "fields/format.h"
#include "fields/hit_event.h"
#include "fields/perf_users.h"
#include "fields/probe_event.h"
#include "perf/access.h"

#define event_of(c)	container_of(c, struct swguard_probe_event, call)

static LIST_HEAD(added_events);	/* under swguard_registry_mutex */

/* One trace instance's use of an event, in swguard_probe_event.files. */
struct swguard_file_link {
	struct hlist_node node;
	struct trace_event_file *file;
};

static __always_inline void swguard_probe_event_to_tracefs(const struct swguard_hit *hit,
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
	swguard_event_buffer_set_regs(&buffer, swguard_hit_kernel_regs(hit));
	trace_event_buffer_commit(&buffer);
}

/*
 * perf_trace_buf_alloc() is safe here, though nowhere else in swguard: its buffers exist for as
 * long as perf has any trace event on, and it has ours on.
 */
static __always_inline void swguard_probe_event_to_perf(const struct swguard_hit *hit,
							struct trace_event_call *call,
							struct swguard_perf_users *users,
							size_t size)
{
	struct pt_regs own __uninitialized, *regs = swguard_perf_users_begin(users, hit, &own);
	/* perf writes a u32 before the entry, and needs the two together to be a multiple of 8. */
	size_t padded = size + sizeof(u32);
	void *entry;
	int rctx;

	if (!regs)
		return;
	entry = perf_trace_buf_alloc(padded, NULL, &rctx);
	if (likely(entry)) {
		/* perf fills in the members of struct trace_entry, but not its padding. */
		memset(entry, 0, sizeof(struct trace_entry));
		swguard_entry_write(entry, size, hit);
		if (unlikely(users->has_bpf))
			perf_trace_run_bpf_submit(entry, padded, rctx, call, 1, regs, users->events,
						  NULL);
		else
			perf_tp_event(call->event.type, 1, entry, padded, regs, users->events, rctx,
				      NULL);
	} else {
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	}
	swguard_perf_users_end(users, hit);
}

/* The caller holds the guard, and so is an RCU reader. */
void __hit_path swguard_probe_event_fire(const struct swguard_hit *hit)
{
	struct swguard_probe_event *event = hit->probe->event;
	/* Pairs with the release in swguard_probe_event_enable(). */
	struct hlist_head __percpu *perf_events = smp_load_acquire(&event->perf_events);
	struct swguard_perf_users users __uninitialized;
	struct swguard_file_link *link;
	bool to_perf = false;
	size_t size;

	if (perf_events) {
		users.events = raw_cpu_ptr(perf_events);
		users.has_bpf = rcu_access_pointer(event->call.prog_array);
		users.opaque = users.has_bpf;
		to_perf = swguard_perf_users_exist(&users);
	}
	/* perf may be following only some other task. */
	if (!to_perf && hlist_empty(&event->files))
		return;
	if (!hit->probe->fields->all_direct)
		swguard_fetch_all(hit);
	size = swguard_entry_size(hit);
	hlist_for_each_entry_rcu_notrace(link, &event->files, node)
		swguard_probe_event_to_tracefs(hit, link->file, size);
	if (to_perf)
		swguard_probe_event_to_perf(hit, &event->call, &users, size);
}

/* The same for a probe whose fields are all direct, and for tracefs alone. */
void __hit_path swguard_probe_event_fire_direct(const struct swguard_probe *probe,
						const void *context, unsigned long ip, int level)
{
	struct trace_event_buffer buffer __uninitialized;
	struct swguard_file_link *link;
	void *entry;

	hlist_for_each_entry_rcu_notrace(link, &probe->event->files, node) {
		if (trace_trigger_soft_disabled(link->file))
			continue;
		entry = trace_event_buffer_reserve(&buffer, link->file,
						   swguard_entry_fixed_size(probe->fields));
		if (!entry)
			continue;
		swguard_entry_write_direct(entry, probe->fields, context, ip, level);
		if (probe->kind->has_registers)
			swguard_event_buffer_set_regs(&buffer, (struct pt_regs *)context);
		trace_event_buffer_commit(&buffer);
	}
}

/* Switch the event on for a trace instance's @file, or for perf if @file is NULL. */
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
	event_of(call)->define_error = swguard_format_define(call, event_of(call)->probe->fields);
	return event_of(call)->define_error;
}

int swguard_probe_event_alloc(struct swguard_probe *probe)
{
	size_t format_size = SWGUARD_FORMAT_SIZE(probe->fields->nr_fetches);
	struct swguard_probe_event *event;

	event = kzalloc(struct_size(event, print_fmt, format_size), GFP_KERNEL);
	if (!event)
		return -ENOMEM;
	event->probe = probe;
	scnprintf(event->name, sizeof(event->name), "%s" SWGUARD_EVENT_SUFFIX, probe->name);
	swguard_format_describe(event->print_fmt, probe->fields);
	event->call.print_fmt = event->print_fmt;
	event->call.perf_perm = swguard_probe_event_perm;
	/* A BPF program sees the fields only of an event that claims to be a tracepoint. */
	event->call.flags = TRACE_EVENT_FL_TRACEPOINT | SWGUARD_EVENT_FL_NO_EPROBE;
	probe->event = event;
	return 0;
}

int swguard_probe_event_reserve(struct swguard_probe_event *event)
{
	struct swguard_printer *printer = swguard_printer_get(event->name, event->probe->fields);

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

	return swguard_event_mutex_run(any ? &any->call : swguard_hit_event_call(), fn, data);
}
