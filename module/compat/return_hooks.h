/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where kretprobes and the function-graph tracer keep the return addresses that they have replaced.
 * The kernel's functions that recover one are not exported, so these read the current task's lists.
 *
 * Both mark a saved address with a key for the call: on x86 its place on the stack, and on arm64
 * the caller's frame pointer. The calls of a chain of tail calls share a key. Each function below
 * returns the address that was saved first under the key, or 0.
 */
#ifndef _SWGUARD_COMPAT_RETURN_HOOKS_H
#define _SWGUARD_COMPAT_RETURN_HOOKS_H

#include "compat.h"

#if defined(CONFIG_X86)
#define swguard_entry_key(regs)		kernel_stack_pointer(regs)
#define swguard_return_key(regs)	(kernel_stack_pointer(regs) - sizeof(long))
#define swguard_entry_caller(regs)	(*(unsigned long *)kernel_stack_pointer(regs))
#elif defined(CONFIG_ARM64)
#define swguard_entry_key(regs)		frame_pointer(regs)
#define swguard_return_key(regs)	frame_pointer(regs)
#define swguard_entry_caller(regs)	procedure_link_pointer(regs)
#else
#define swguard_entry_key(...)		ULONG_MAX
#define swguard_return_key(...)		ULONG_MAX
#define swguard_entry_caller(...)	0UL
#endif

static __always_inline unsigned long swguard_saved_by_kretprobe(unsigned long key)
{
	unsigned long addr = 0;
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
	struct rethook_node *call;

	llist_for_each_entry(call, current->rethooks.first, llist)
		if (call->frame == key)
			addr = call->ret_addr;
#elif defined(CONFIG_KRETPROBES) && defined(HAVE_GET_KRETPROBE)
	struct kretprobe_instance *call;

	llist_for_each_entry(call, current->kretprobe_instances.first, llist)
		if ((unsigned long)call->fp == key)
			addr = (unsigned long)call->ret_addr;
#endif
	return addr;
}

/*
 * The tracer's stack was an array of struct ftrace_ret_stack, and from 6.11 has other words between
 * those. Looking for the key at every word suits both.
 */
static __always_inline unsigned long swguard_saved_by_graph_tracer(unsigned long key)
{
#if defined(CONFIG_FUNCTION_GRAPH_TRACER) && defined(HAVE_GRAPH_RETP)
	const void *top = current->ret_stack + current->curr_ret_stack + 1;
	const void *at = current->ret_stack;
	const struct ftrace_ret_stack *call;

	for (; at && at + sizeof(*call) <= top; at += sizeof(long)) {
		call = at;
		if ((unsigned long)call->retp == key)
			return call->ret;
	}
#endif
	return 0;
}

#endif /* _SWGUARD_COMPAT_RETURN_HOOKS_H */
