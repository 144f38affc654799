/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling whether an output has woken its reader.
 *
 * Assumes: perf_output_wakeup() sets pending_wakeup, in the parent of an inherited event, and
 *   queues an irq_work. irq_work_queue() links a work to the one that was queued before it.
 * If not: a probe that feeds itself hangs its CPU.
 * Test: that_feeds_itself_ends, of storms.
 */
#ifndef _SWGUARD_BORROWED_PERF_WAKEUP_H
#define _SWGUARD_BORROWED_PERF_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>

static __always_inline bool swguard_wakeup_is_pending(const struct perf_event *event)
{
	return READ_ONCE(event->pending_wakeup) ||
	       (event->parent && READ_ONCE(event->parent->pending_wakeup));
}

/* Whether @work, which has just been queued, found any work but @except in the list. */
static __always_inline bool swguard_irq_work_follows_any(struct irq_work *work,
							 struct irq_work *except)
{
	return work->node.llist.next && work->node.llist.next != &except->node.llist;
}

#endif /* _SWGUARD_BORROWED_PERF_WAKEUP_H */
