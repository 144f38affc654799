/* SPDX-License-Identifier: GPL-2.0 */
/* A way into real interrupts for tests. It lives in swguard_kunit.ko, and needs no other module. */
#ifndef _SWGUARD_KUNIT_H
#define _SWGUARD_KUNIT_H

#include <swguard/guard.h>

/**
 * swguard_run_at() - run a function on this CPU in a real softirq, hardirq or NMI
 * @level: SWGUARD_TASK to SWGUARD_NMI; at the caller's own level @fn is simply called
 * @fn: records what it sees, for the test to assert afterwards. It may call
 *      swguard_run_at() again for a higher level.
 * @arg: passed to @fn
 *
 * Context: Any. Does not sleep, except for a softirq on PREEMPT_RT.
 * Return: 0 once @fn has returned. -EOPNOTSUPP, without calling it, if @level
 *         cannot interrupt the caller: it is lower or masked, the machine has
 *         no NMI to ask for, or it is a softirq on PREEMPT_RT and preemption is off.
 */
int swguard_run_at(int level, void (*fn)(void *), void *arg);

#endif /* _SWGUARD_KUNIT_H */
