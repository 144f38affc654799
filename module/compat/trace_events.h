/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in trace events. */
#ifndef _SWGUARD_COMPAT_TRACE_EVENTS_H
#define _SWGUARD_COMPAT_TRACE_EVENTS_H

#include <linux/trace_events.h>

#include "compat/uaccess.h"

/*
 * Whether a probe can have a trace event of its own. A compile probe cannot see exports, but
 * trace_add_event_call() was exported for TRACE_CUSTOM_EVENT(). borrowed/event_mutex.c needs perf,
 * and borrowed/event_marks.h needs kprobe events.
 */
#if defined(HAVE_CUSTOM_EVENTS) && defined(CONFIG_PERF_EVENTS) && defined(CONFIG_KPROBE_EVENTS)
#define SWGUARD_CAN_ADD_EVENTS		1
#else
#define SWGUARD_CAN_ADD_EVENTS		0
#define TRACE_EVENT_FL_EPROBE		0
#define kprobe_event_delete(...)	(-EOPNOTSUPP)
#define trace_add_event_call(...)	(-EOPNOTSUPP)
#define trace_remove_event_call(...)	(-EOPNOTSUPP)
#endif

/* Without the registers, the call chain of an entry in tracefs begins with our own frames. */
#ifdef HAVE_EVENT_BUFFER_REGS
#define swguard_event_buffer_set_regs(buffer, value)	((buffer)->regs = (value))
#else
#define swguard_event_buffer_set_regs(buffer, value)	((void)(buffer), (void)(value))
#endif

/* Have the kernel call @definer for the fields of the events of @class. */
#ifdef HAVE_FIELDS_ARRAY
#define swguard_event_class_set_definer(class, definer)				\
do {										\
	static struct trace_event_fields definers[] = {				\
		{ .type = TRACE_FUNCTION_TYPE, .define_fields = (definer) },	\
		{ }								\
	};									\
										\
	(class)->fields_array = definers;					\
} while (0)
#else
#define swguard_event_class_set_definer(class, definer)	((class)->define_fields = (definer))
#endif

/* Whether the trace event SYSTEM:TP exists and uses this tracepoint. May take event_mutex. */
#if !defined(CONFIG_EVENT_TRACING)
#define swguard_system_has_tracepoint(...)	false
#elif !defined(HAVE_GET_EVENT_FILE)
#include "borrowed/tracefs_dentries.h"
#else
static inline bool swguard_system_has_tracepoint(const char *system, struct tracepoint *tracepoint)
{
	struct trace_event_file *file = trace_get_event_file(NULL, system, tracepoint->name);
	bool same;

	if (IS_ERR(file))
		return false;
	same = file->event_call->tp == tracepoint;
	trace_put_event_file(file);
	return same;
}
#endif

/*
 * Whether the kernel has added an event, but had no memory for its directory in tracefs. Before
 * eventfs, such an event never got its fields, and swguard_probe_event_add() notices that.
 */
static inline bool swguard_event_lacks_directory(const char *system, const char *name)
{
	bool lacks = false;
#if defined(CONFIG_EVENT_TRACING) && defined(HAVE_EVENTFS)
	struct trace_event_file *file = trace_get_event_file(NULL, system, name);

	if (!IS_ERR(file)) {
		lacks = !file->ei;
		trace_put_event_file(file);
	}
#endif
	return lacks;
}

#endif /* _SWGUARD_COMPAT_TRACE_EVENTS_H */
