/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a perf event tells its reader of a sample: by a wakeup, or by SIGTRAP. These helpers serve
 * both our PMU's events and the kernel's tracepoint events on swguard:swguard_hit.
 */
#ifndef _SWGUARD_PERF_WAKEUP_H
#define _SWGUARD_PERF_WAKEUP_H

#include <linux/perf_event.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "perf/storm.h"

#ifdef CONFIG_PERF_EVENTS

/* An inherited event writes to its parent's buffer, and wakes the reader through the parent. */
static __always_inline bool swguard_wakeup_is_pending(const struct perf_event *event)
{
	return READ_ONCE(event->pending_wakeup) ||
	       (event->parent && READ_ONCE(event->parent->pending_wakeup));
}

/* Whether another SIGTRAP would make no difference to the current task. */
static __always_inline bool swguard_wakeup_trap_is_redundant(void)
{
	if (sigismember(&current->pending.signal, SIGTRAP))
		return true;
	/*
	 * Only exit and exec replace current->sighand, and current does both, so it
	 * needs no lock.
	 */
	return !(current->flags & PF_EXITING) && !current->ptrace &&
	       !sigismember(&current->blocked, SIGTRAP) &&
	       rcu_dereference_raw(current->sighand)->action[SIGTRAP - 1].sa.sa_handler == SIG_IGN;
}

/*
 * perf queues no task_work while event->pending_work is non-zero. Each level stores a value of
 * its own there, so that an NMI does not clear the value of the sample that it interrupted.
 */
#define SWGUARD_TRAP_HELD(level)	(~0U - (level))

/*
 * With attr.sigtrap, a sample queues a task_work that sends the signal, and
 * task_work_run() goes on until none is left. A probe in that loop would keep the
 * task there for ever, where not even SIGKILL reaches it. But by the loop's second turn
 * the first SIGTRAP is pending, and the kernel would merge a second signal with it. So
 * we then set event->pending_work, as if the task_work were queued already. perf still
 * writes the sample, and no signal is lost.
 *
 * Interrupts must stay off from the hold to the release.
 */
static __always_inline void swguard_wakeup_hold_trap(struct perf_event *event, int level)
{
	unsigned int *lock = swguard_event_sigtrap_lock(event);

	if (lock && swguard_wakeup_trap_is_redundant())
		cmpxchg_local(lock, 0, SWGUARD_TRAP_HELD(level));
}

static __always_inline void swguard_wakeup_release_trap(struct perf_event *event, int level)
{
	unsigned int *lock = swguard_event_sigtrap_lock(event);

	if (lock)
		cmpxchg_local(lock, SWGUARD_TRAP_HELD(level), 0);
}

#endif /* CONFIG_PERF_EVENTS */

/*
 * Classify an output. @before and @after say whether a wakeup was pending on either side of it,
 * and @opaque whether it went to code that may wake a reader without our seeing that.
 */
static __always_inline enum swguard_wakeup swguard_wakeup_of(bool before, bool after, bool opaque)
{
	if (after)
		return before ? SWGUARD_OLD_WAKEUP : SWGUARD_NEW_WAKEUP;
	return opaque ? SWGUARD_MAYBE_WAKEUP : SWGUARD_NO_WAKEUP;
}

#endif /* _SWGUARD_PERF_WAKEUP_H */
