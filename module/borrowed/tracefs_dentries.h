/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a trace event on a kernel that has no trace_get_event_file().
 *
 * Assumes: tracefs keeps every file in the dentry cache, mounted or not, and the inode of an
 *   event's file "format" points to the event.
 * If not: SYSTEM: selects no tracepoint.
 * Test: globs and targets, on AlmaLinux 8.
 */
#ifndef _SWGUARD_BORROWED_TRACEFS_DENTRIES_H
#define _SWGUARD_BORROWED_TRACEFS_DENTRIES_H

#include <linux/fs.h>
#include <linux/trace_events.h>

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

#endif /* _SWGUARD_BORROWED_TRACEFS_DENTRIES_H */
