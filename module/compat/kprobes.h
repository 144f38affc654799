/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in kprobes, kretprobes, and the registers that those are given. */
#ifndef _SWGUARD_COMPAT_KPROBES_H
#define _SWGUARD_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>

#include "borrowed/return_stacks.h"
#include "features.h"

/* Whether kprobes stays out of a module's .kprobes.text, and so out of our hit path. */
#ifdef HAVE_MODULE_KPROBES_TEXT
#define SWGUARD_HIT_PATH_IS_BLACKLISTED	1
#else
#define SWGUARD_HIT_PATH_IS_BLACKLISTED	0
#endif

/* Whether a breakpoint's handler enters as an NMI does, and adds as much to the preempt count. */
#if defined(CONFIG_X86) && !defined(HAVE_IST_ENTER)
#define SWGUARD_BREAKPOINT_IS_NMI	1
#else
#define SWGUARD_BREAKPOINT_IS_NMI	0
#endif

/* x86's unwinders before 5.11 warn if they are started in a kretprobe's handler. */
#ifdef HAVE_GET_KRETPROBE
#define SWGUARD_CAN_UNWIND_KRETPROBE	1
#else
#define SWGUARD_CAN_UNWIND_KRETPROBE	0
#define get_kretprobe(ri)		((ri)->rp)
#endif

/*
 * The address that the probed function returns to. If the function has two kretprobes, or
 * tail-calls a function that has a kretprobe, the address that a rethook saved can be the
 * trampoline's. The trampoline puts the real address in the registers before any handler runs.
 */
#ifdef CONFIG_KRETPROBES
static __always_inline unsigned long swguard_kretprobe_caller(struct kretprobe_instance *call,
							      struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return instruction_pointer(regs);
#else
	return (unsigned long)call->ret_addr;
#endif
}
#endif

#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define swguard_key_of(call)	((call)->frame)
#define swguard_saved_by_kretprobe(key) \
	swguard_saved_in_list(current->rethooks.first, struct rethook_node, swguard_key_of, key)
#elif defined(CONFIG_KRETPROBES) && defined(HAVE_GET_KRETPROBE)
#define swguard_key_of(call)	((call)->fp)
#define swguard_saved_by_kretprobe(key)							\
	swguard_saved_in_list(current->kretprobe_instances.first, struct kretprobe_instance,	\
			      swguard_key_of, key)
#else
#define swguard_saved_by_kretprobe(...)		0UL
#endif

#if !defined(CONFIG_FUNCTION_GRAPH_TRACER) || !defined(HAVE_GRAPH_RETP)
#undef swguard_saved_by_graph_tracer
#define swguard_saved_by_graph_tracer(...)	0UL
#endif

/*
 * Before 5.16, the registers that x86-64 gives to a kretprobe's handler stop short of ss. That
 * member then lies in the caller's frame, where it is harmless to read but can be poisoned.
 */
static __always_inline void swguard_regs_copy(struct pt_regs *to, const struct pt_regs *from)
{
#if defined(CONFIG_X86_64) && defined(CONFIG_KASAN)
	__builtin_memcpy(to, from, offsetof(struct pt_regs, ss));
	((unsigned long *)(to + 1))[-1] = READ_ONCE_NOCHECK(((unsigned long *)(from + 1))[-1]);
#else
	*to = *from;
#endif
}

#if defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define swguard_regs_argument(regs, n)	regs_get_kernel_argument(regs, n)
#elif defined(CONFIG_X86_64)
/* At a function's entry, the stack has the return address and then the seventh argument. */
static __always_inline unsigned long swguard_regs_argument(struct pt_regs *regs, unsigned int n)
{
	switch (n) {
	case 0: return regs->di;
	case 1: return regs->si;
	case 2: return regs->dx;
	case 3: return regs->cx;
	case 4: return regs->r8;
	case 5: return regs->r9;
	default: return regs_get_kernel_stack_nth(regs, n - 5);
	}
}
#elif defined(CONFIG_ARM64)
#define swguard_regs_argument(pt_regs, n)	((pt_regs)->regs[n])
#else
#define swguard_regs_argument(...)	0UL
#endif

#endif /* _SWGUARD_COMPAT_KPROBES_H */
