/* SPDX-License-Identifier: GPL-2.0 */
/* The marks by which the kernel decides to clear a trace buffer. See fields/printer.c. */
#ifndef _SWGUARD_COMPAT_TRACE_MARKS_H
#define _SWGUARD_COMPAT_TRACE_MARKS_H

#include <linux/trace_events.h>

/*
 * Make it look as if the event @to had been enabled in the trace instance of @file, and @file's own
 * event never had. The kernel reads that mark only when it removes an event. The caller holds
 * event_mutex.
 *
 * struct trace_array is private, so this goes round the instance's list of files from @file. The
 * list's head is in the middle of that structure, where the word that follows is no event of ours.
 */
static inline void swguard_move_enabled_mark(struct trace_event_file *file,
					     const struct trace_event_call *to)
{
	struct trace_event_file *other;

	list_for_each_entry(other, &file->list, list) {
		if (other->event_call == to) {
			set_bit(EVENT_FILE_FL_WAS_ENABLED_BIT, &other->flags);
			clear_bit(EVENT_FILE_FL_WAS_ENABLED_BIT, &file->flags);
			return;
		}
	}
}

#endif /* _SWGUARD_COMPAT_TRACE_MARKS_H */
