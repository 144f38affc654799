/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_CALLER_H
#define _SWGUARD_SOURCES_CALLER_H

#include "arch/stack.h"

/* The address of the function-graph tracer's trampoline, or 0. */
extern unsigned long swguard_graph_trampoline;

unsigned long swguard_caller_behind_hooks(unsigned long addr, unsigned long key);
void swguard_caller_init(void);

/* The caller of the function at whose entry a kprobe has @regs. */
static __always_inline unsigned long swguard_caller_at_entry(struct pt_regs *regs)
{
	return swguard_caller_behind_hooks(swguard_entry_caller(regs), swguard_entry_key(regs));
}

#endif /* _SWGUARD_SOURCES_CALLER_H */
