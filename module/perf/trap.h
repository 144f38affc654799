/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending loops of SIGTRAP.
 *
 * With attr.sigtrap, a sample queues a task_work that sends the signal, and task_work_run() goes on
 * until none is left. A probe in that loop would keep the task there for ever, out of reach of even
 * SIGKILL. But by the loop's second turn SIGTRAP is pending, and the kernel would merge a second
 * signal with it. So the sample of a plain event is then written directly, which queues nothing.
 * For any other event, swguard_storm_traps_loop() finds the loop, and the sample is withheld.
 */
#ifndef _SWGUARD_PERF_TRAP_H
#define _SWGUARD_PERF_TRAP_H

#include <linux/sched/signal.h>

#include "perf/direct.h"

/* Whether a sample would queue a task_work, whose SIGTRAP would make no difference to the task. */
static __always_inline bool swguard_trap_is_needless(struct perf_event *event)
{
	if (likely(!swguard_event_has_trap(event)) || swguard_event_trap_is_queued(event))
		return false;
	if (sigismember(&current->pending.signal, SIGTRAP))
		return true;
	/* Only current replaces current->sighand, in exit and exec, so this needs no lock. */
	return !(current->flags & PF_EXITING) && !current->ptrace &&
	       !sigismember(&current->blocked, SIGTRAP) &&
	       rcu_dereference_raw(current->sighand)->action[SIGTRAP - 1].sa.sa_handler == SIG_IGN;
}

#endif /* _SWGUARD_PERF_TRAP_H */
