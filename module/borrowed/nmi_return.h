/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changing where an NMI that has interrupted the kernel returns to, on x86-64.
 *
 * Assumes: asm_exc_nmi returns through a second copy of the hardware's frame, which lies directly
 *   after the struct pt_regs that a handler gets. With FRED there is no copy, and none is found.
 * If not: a sweep cannot end a deadlock with interrupts off, and panics after naming its place.
 * Test: strikes.
 */
#ifndef _SWGUARD_BORROWED_NMI_RETURN_H
#define _SWGUARD_BORROWED_NMI_RETURN_H

#include <linux/ptrace.h>

struct swguard_iret_frame {
	unsigned long ip, cs, flags, sp, ss;
};

/* @regs have been changed. They had @old_ip and @old_sp. */
static __no_kasan_or_inline void swguard_nmi_return_to(struct pt_regs *regs, unsigned long old_ip,
						       unsigned long old_sp)
{
	struct swguard_iret_frame *copy = (void *)(regs + 1);

	if (copy->ip != old_ip || copy->sp != old_sp)
		return;
	copy->ip = regs->ip;
	copy->sp = regs->sp;
	copy->flags = regs->flags;
}

#endif /* _SWGUARD_BORROWED_NMI_RETURN_H */
