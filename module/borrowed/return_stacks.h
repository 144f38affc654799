/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The return address that a kretprobe or the function-graph tracer first saved under a key, or 0.
 *
 * Assumes: rethook_hook() and function_graph_enter() keep those addresses in the task. The tracer's
 *   stack may have other words between its struct ftrace_ret_stack, as it has from 6.11.
 * If not: a kretprobe's addr is a trampoline's, or a live-patched call is miscounted.
 * Test: returns, patches.
 */
#ifndef _SWGUARD_BORROWED_RETURN_STACKS_H
#define _SWGUARD_BORROWED_RETURN_STACKS_H

#include <linux/ftrace.h>
#include <linux/llist.h>

/* @key_of() gives the key of a @type, in which older and newer kernels differ. */
#define swguard_saved_in_list(first, type, key_of, key)			\
({									\
	unsigned long __addr = 0;					\
	type *__call;							\
									\
	llist_for_each_entry(__call, first, llist)			\
		if ((unsigned long)key_of(__call) == (key))		\
			__addr = (unsigned long)__call->ret_addr;	\
	__addr;								\
})

#define swguard_saved_by_graph_tracer(key)					\
({										\
	const void *__top = current->ret_stack + current->curr_ret_stack + 1;	\
	const struct ftrace_ret_stack *__call = (void *)current->ret_stack;	\
										\
	while (__call && (void *)(__call + 1) <= __top &&			\
	       (unsigned long)__call->retp != (key))				\
		__call = (void *)__call + sizeof(long);				\
	__call && (void *)(__call + 1) <= __top ? __call->ret : 0;		\
})

#endif /* _SWGUARD_BORROWED_RETURN_STACKS_H */
