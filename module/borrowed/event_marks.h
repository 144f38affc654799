/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choosing when the kernel clears a trace buffer. trace/printer.c has the reason.
 *
 * Assumes: event_remove() marks a buffer for clearing only if the event's file there has
 *   EVENT_FILE_FL_WAS_ENABLED, and any attempt to delete a kprobe event clears the marked buffers.
 * If not: removing a probe clears the buffers, or leaves entries that nothing can print.
 * Test: removing_a_probe_leaves_the_entries_of_others, of own_events.
 */
#ifndef _SWGUARD_BORROWED_EVENT_MARKS_H
#define _SWGUARD_BORROWED_EVENT_MARKS_H

#include <linux/trace_events.h>

/*
 * Move the flag from @file to the file of the event @to in the same instance, under event_mutex.
 * struct trace_array is private, so this walks the instance's list from @file. The list's head is
 * taken for a file too, but the word after it never points at an event of ours.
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

/* No kprobe event can have this name, because our static event has it. */
#define swguard_clear_stale_traces()	((void)kprobe_event_delete("swguard/swguard_hit"))

#endif /* _SWGUARD_BORROWED_EVENT_MARKS_H */
