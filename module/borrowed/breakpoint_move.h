/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving a hardware breakpoint of our own from its handler, on arm64. modify_user_hw_breakpoint()
 * sleeps.
 *
 * Assumes: the breakpoint PMU's del() and add() only write this CPU's debug registers, from the
 *   address in the event's struct arch_hw_breakpoint.
 * If not: a sweep cannot follow its subject, and fails or is skipped.
 * Test: strikes.
 */
#ifndef _SWGUARD_BORROWED_BREAKPOINT_MOVE_H
#define _SWGUARD_BORROWED_BREAKPOINT_MOVE_H

#include <linux/hw_breakpoint.h>

/* On the breakpoint's CPU, with interrupts off. */
static inline void swguard_breakpoint_move(struct perf_event *breakpoint, unsigned long ip)
{
	breakpoint->pmu->del(breakpoint, 0);
	counter_arch_bp(breakpoint)->address = ip;
	breakpoint->pmu->add(breakpoint, PERF_EF_START);
}

#endif /* _SWGUARD_BORROWED_BREAKPOINT_MOVE_H */
