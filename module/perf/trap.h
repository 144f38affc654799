/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending loops of SIGTRAP.
 *
 * With attr.sigtrap, a sample queues a task_work that sends the signal, and task_work_run() goes on
 * until none is left. A probe in that loop would keep the task there for ever, out of reach of even
 * SIGKILL. But by the loop's second turn SIGTRAP is pending, and the kernel would merge a second
 * signal with it. So the sample of a plain event is then written directly, which queues nothing.
 * For any other event, swguard_storm_traps_loop() finds the loop, and the sample is withheld.
 *
 * Older kernels send the signal from the irq_work that wakes the reader. There a SIGTRAP counts as
 * a wakeup, and the loop check of storm.c ends its loops.
 */
#ifndef _SWGUARD_PERF_TRAP_H
#define _SWGUARD_PERF_TRAP_H

#include <linux/sched/signal.h>

#include "borrowed/perf_wakeup.h"
#include "perf/direct.h"

/* Whether an output of the event has queued an irq_work that has yet to run. */
static __always_inline bool swguard_wakeup_or_trap_is_pending(const struct perf_event *event)
{
	return swguard_wakeup_is_pending(event) ||
	       (SWGUARD_TRAP_IS_IRQ_WORK && swguard_event_trap_is_queued(event));
}

/* Whether a sample would queue a task_work, whose SIGTRAP would make no difference to the task. */
static __always_inline bool swguard_trap_is_needless(struct perf_event *event)
{
	if (SWGUARD_TRAP_IS_IRQ_WORK || likely(!swguard_event_has_trap(event)) ||
	    swguard_event_trap_is_queued(event))
		return false;
	if (sigismember(&current->pending.signal, SIGTRAP))
		return true;
	/* Only current replaces current->sighand, in exit and exec, so this needs no lock. */
	return !(current->flags & PF_EXITING) && !current->ptrace &&
	       !sigismember(&current->blocked, SIGTRAP) &&
	       rcu_dereference_raw(current->sighand)->action[SIGTRAP - 1].sa.sa_handler == SIG_IGN;
}

#endif /* _SWGUARD_PERF_TRAP_H */
