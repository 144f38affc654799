/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a trace event by name. Each function may sleep, and may take event_mutex.
 *
 * swguard_system_has_tracepoint() tells whether the trace event SYSTEM:TP exists, where TP is a
 * tracepoint's name, and uses that tracepoint.
 */
#ifndef _SWGUARD_COMPAT_EVENT_LOOKUP_H
#define _SWGUARD_COMPAT_EVENT_LOOKUP_H

#include <linux/fs.h>
#include <linux/trace_events.h>

#include "compat.h"

#if !defined(CONFIG_EVENT_TRACING)

static inline bool swguard_system_has_tracepoint(const char *system, struct tracepoint *tracepoint)
{
	return false;
}

#elif defined(HAVE_GET_EVENT_FILE)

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

#else

/*
 * Older kernels export no way to find an event. But their tracefs keeps every file in the dentry
 * cache, mounted or not, and the inode of an event's file "format" points to the event.
 */
struct swguard_event_lookup {
	const char *system;
	struct tracepoint *tracepoint;
	bool found;
};

static inline void swguard_event_lookup_in(struct super_block *tracefs, void *data)
{
	struct swguard_event_lookup *lookup = data;
	const char *const path[4] = {
		"events", lookup->system, lookup->tracepoint->name, "format"
	};
	struct dentry *dentry = dget(tracefs->s_root);
	struct trace_event_call *call;
	struct tracepoint *used;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(path); i++) {
		struct qstr name = QSTR_INIT((const u8 *)path[i], strlen(path[i]));
		struct dentry *child = d_hash_and_lookup(dentry, &name);

		dput(dentry);
		if (IS_ERR_OR_NULL(child))
			return;
		dentry = child;
	}
	/* Nothing keeps the event from being freed now, so the read must survive that. */
	call = d_really_is_positive(dentry) ? READ_ONCE(d_inode(dentry)->i_private) : NULL;
	lookup->found = call && !copy_from_kernel_nofault(&used, &call->tp, sizeof(used)) &&
			used == lookup->tracepoint;
	dput(dentry);
}

static inline bool swguard_system_has_tracepoint(const char *system, struct tracepoint *tracepoint)
{
	struct swguard_event_lookup lookup = { .system = system, .tracepoint = tracepoint };

	/* tracefs is built in whenever trace events are, so there is no module to put. */
	iterate_supers_type(get_fs_type("tracefs"), swguard_event_lookup_in, &lookup);
	return lookup.found;
}

#endif

/*
 * Whether any event, a dynamic one too, has this system and this name. Either may be NULL, for any.
 * Only the call that enables events searches so. It leaves alone those that it finds if it is asked
 * for neither 0 nor 1.
 */
static inline bool swguard_event_exists(const char *system, const char *name)
{
#ifdef CONFIG_EVENT_TRACING
	return !trace_set_clr_event(system, name, 2);
#else
	return false;
#endif
}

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

#endif /* _SWGUARD_COMPAT_EVENT_LOOKUP_H */
