// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the trace buffers when a probe is removed.
 *
 * The id of a removed trace event is reused for the next new event, which would misread any entries
 * that are left. So the kernel clears each buffer in which the removed event was ever enabled, with
 * the entries of all other events. To avoid that, the id of a probe's event belongs to a printer,
 * which outlives the probe if the event was enabled. It keeps printing the probe's entries, and
 * serves any later probe that has the same name and layout.
 */

#include <linux/slab.h>

#include "borrowed/event_marks.h"
#include "trace/format.h"
#include "trace/hit_event.h"
#include "trace/printer.h"

/* Each takes a page, and one of the kernel's 65,535 ids. Past this many, buffers are cleared. */
#define KEPT_MAX	4096

static LIST_HEAD(retired);	/* under swguard_registry_mutex */
static unsigned int nr_kept;	/* under event_mutex */

/* @type is in the printer's own call, or in that of the probe's event. Both have one class. */
static enum print_line_t swguard_printer_print(struct trace_iterator *iter, int flags,
					       struct trace_event *type)
{
	struct trace_event_call *call = container_of(type, struct trace_event_call, event);
	struct swguard_printer *printer = container_of(call->class, struct swguard_printer, class);
	enum print_line_t result = trace_raw_output_prep(iter, type);

	if (result != TRACE_TYPE_HANDLED)
		return result;
	swguard_format_print(&iter->seq, iter->ent, printer->fields);
	return trace_handle_return(&iter->seq);
}

static struct trace_event_functions functions = { .trace = swguard_printer_print };

/* Returns NULL if there is no memory, or no id. The caller fills in the rest of the class. */
struct swguard_printer *swguard_printer_get(const char *name, const struct swguard_fields *fields)
{
	struct swguard_printer *printer;

	list_for_each_entry(printer, &retired, node) {
		if (!strcmp(printer->name, name) &&
		    swguard_fields_same_layout(printer->fields, fields)) {
			list_del(&printer->node);
			return printer;
		}
	}
	printer = kzalloc(sizeof(*printer) + fields->size, GFP_KERNEL);
	if (!printer)
		return NULL;
	strscpy(printer->name, name, sizeof(printer->name));
	printer->fields = memcpy(printer + 1, fields, fields->size);
	printer->tracepoint.name = printer->name;
	printer->class.system = KBUILD_MODNAME;
	INIT_LIST_HEAD(&printer->class.fields);
	printer->call.class = &printer->class;
	printer->call.tp = &printer->tracepoint;
	printer->call.event.funcs = &functions;
	printer->call.flags = TRACE_EVENT_FL_TRACEPOINT;
	if (register_trace_event(&printer->call.event))
		return printer;
	kfree(printer);
	return NULL;
}

static void swguard_printer_free(struct swguard_printer *printer)
{
	unregister_trace_event(&printer->call.event);
	kfree_rcu(printer, rcu);
}

/* The probe's event is not in tracefs. */
void swguard_printer_put(struct swguard_printer *printer)
{
	if (printer->kept)
		list_add(&printer->node, &retired);
	else
		swguard_printer_free(printer);
}

/*
 * A trace instance is disabling the probe's event, under event_mutex. Have its buffer cleared when
 * swguard_hit is removed, since the printers are freed then, and not along with this event.
 */
void swguard_printer_keep_entries(struct swguard_printer *printer, struct trace_event_file *file)
{
	if (!printer->kept && nr_kept < KEPT_MAX) {
		printer->kept = true;
		nr_kept++;
	}
	if (printer->kept)
		swguard_move_enabled_mark(file, swguard_hit_event_call());
}

void swguard_printers_uninit(void)
{
	struct swguard_printer *printer, *next;

	list_for_each_entry_safe(printer, next, &retired, node)
		swguard_printer_free(printer);
}
