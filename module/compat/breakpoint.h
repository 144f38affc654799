/* SPDX-License-Identifier: GPL-2.0 */
/* The level of the code that a kprobe has stopped. */
#ifndef _SWGUARD_COMPAT_BREAKPOINT_H
#define _SWGUARD_COMPAT_BREAKPOINT_H

#include <swguard/guard.h>

#include "compat.h"

/* Whether a breakpoint's handler enters as an NMI does, and adds as much to the preempt count. */
#if defined(CONFIG_X86) && !defined(HAVE_IST_ENTER)
#define SWGUARD_BREAKPOINT_IS_NMI	1
#else
#define SWGUARD_BREAKPOINT_IS_NMI	0
#endif

/*
 * For a kprobe that is not on ftrace's call site. At any time the kernel may have turned its
 * breakpoint into a jump, which changes no level. After a jump the registers lie right below the
 * probed code's stack. A breakpoint leaves a gap there, in which a call can be emulated.
 */
static __always_inline int swguard_breakpoint_level(struct pt_regs *regs)
{
	unsigned long count = preempt_count() - NMI_OFFSET - HARDIRQ_OFFSET;

	if (!SWGUARD_BREAKPOINT_IS_NMI || !in_nmi() ||
	    kernel_stack_pointer(regs) <= (unsigned long)(regs + 1))
		return __swguard_level();
	if (count & NMI_MASK)
		return SWGUARD_NMI;
	if (count & HARDIRQ_MASK)
		return SWGUARD_HARDIRQ;
	return in_serving_softirq() ? SWGUARD_SOFTIRQ : SWGUARD_TASK;
}

#endif /* _SWGUARD_COMPAT_BREAKPOINT_H */
