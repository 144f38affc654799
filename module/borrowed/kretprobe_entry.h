/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hooking the return of any function with an instance of one kretprobe. rethook is not exported.
 *
 * Assumes: pre_handler_kretprobe() hooks the return of whichever function @regs is at, even if the
 *   kretprobe is disabled, and calls entry_handler only if it has found an instance.
 * If not: kretprobes count nothing.
 * Test: returns.
 */
#ifndef _SWGUARD_BORROWED_KRETPROBE_ENTRY_H
#define _SWGUARD_BORROWED_KRETPROBE_ENTRY_H

#include <linux/kprobes.h>

static __always_inline void swguard_kretprobe_hook(struct kretprobe *pool, struct pt_regs *regs)
{
	pool->kp.pre_handler(&pool->kp, regs);
}

#endif /* _SWGUARD_BORROWED_KRETPROBE_ENTRY_H */
