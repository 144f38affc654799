/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The level of the code that a kprobe on x86 has stopped, if its handler runs in_nmi().
 *
 * Assumes: exc_int3() adds one NMI and one hardirq to the preempt count, and leaves a gap between
 *   the registers and the probed code's stack. optimized_callback() does neither.
 * If not: a breakpoint's hits count at the wrong level. Where the count has one bit for NMIs, as on
 *   32-bit 7.3, a breakpoint in an NMI counts as a hardirq's.
 * Test: breakpoints.
 */
#ifndef _SWGUARD_BORROWED_BREAKPOINT_LEVEL_H
#define _SWGUARD_BORROWED_BREAKPOINT_LEVEL_H

#include <linux/ptrace.h>
#include <swguard/guard.h>

static __always_inline int swguard_breakpoint_level(struct pt_regs *regs)
{
	unsigned long count = preempt_count() - NMI_OFFSET - HARDIRQ_OFFSET;

	/* The kernel may have optimised the breakpoint into a jump at any time. */
	if (!in_nmi() || kernel_stack_pointer(regs) <= (unsigned long)(regs + 1))
		return __swguard_level();
	if (count & NMI_MASK)
		return SWGUARD_NMI;
	if (count & HARDIRQ_MASK)
		return SWGUARD_HARDIRQ;
	return in_serving_softirq() ? SWGUARD_SOFTIRQ : SWGUARD_TASK;
}

#endif /* _SWGUARD_BORROWED_BREAKPOINT_LEVEL_H */
