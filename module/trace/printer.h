/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_TRACE_PRINTER_H
#define _SWGUARD_TRACE_PRINTER_H

#include <linux/trace_events.h>

#include "fields/fields.h"

#define SWGUARD_EVENT_SUFFIX	"_hit"
#define SWGUARD_EVENT_NAME_SIZE	(SWGUARD_NAME_MAX + sizeof(SWGUARD_EVENT_SUFFIX))

/**
 * struct swguard_printer - the id of a probe's trace event, and all that it takes to print an entry
 * @call: owns the id. It is never added to tracefs, but the kernel prints an entry through it.
 * @class: the class of @call, and of the probe's event
 * @tracepoint: gives both their name. Nothing is registered on it.
 * @node: in the list of retired printers, while no probe has this one
 * @rcu: for freeing the printer
 * @kept: a trace buffer can have entries with this id, and the kernel will not clear it for them
 * @name: NAME_hit
 * @fields: a copy of the probe's, for their layout. It follows this structure.
 */
struct swguard_printer {
	struct trace_event_call call;
	struct trace_event_class class;
	struct tracepoint tracepoint;
	struct list_head node;
	struct rcu_head rcu;
	bool kept;
	char name[SWGUARD_EVENT_NAME_SIZE];
	const struct swguard_fields *fields;
};

/* These are built only if SWGUARD_CAN_ADD_EVENTS. The first two need swguard_registry_mutex. */
struct swguard_printer *swguard_printer_get(const char *name, const struct swguard_fields *fields);
void swguard_printer_put(struct swguard_printer *printer);
void swguard_printer_keep_entries(struct swguard_printer *printer, struct trace_event_file *file);
void swguard_printers_uninit(void);

#endif /* _SWGUARD_TRACE_PRINTER_H */
