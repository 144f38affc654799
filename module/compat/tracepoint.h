/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in tracepoints. */
#ifndef _SWGUARD_COMPAT_TRACEPOINT_H
#define _SWGUARD_COMPAT_TRACEPOINT_H

#include <linux/tracepoint.h>

#include "compat/base.h"
#include "compat/ftrace.h"

#ifndef HAVE_TRACEPOINT_PTR
#define tracepoint_ptr_t		struct tracepoint * const
#define tracepoint_ptr_deref(pointer)	(*(pointer))
#endif

/*
 * Stay in a tracepoint's read section until the end of the scope. The caller has preemption off,
 * which is all that it takes on kernels whose tracepoints do not use SRCU.
 */
#ifdef HAVE_TRACEPOINT_SRCU_FAST
#define swguard_tracepoint_read_scope()	guard(srcu_fast_notrace)(&tracepoint_srcu)
#else
#define swguard_tracepoint_read_scope()	do { } while (0)
#endif

/* How many arguments a tracepoint has, or INT_MAX. Only a module says, and only for BPF's sake. */
static inline int swguard_tracepoint_nr_args(struct module *mod, struct tracepoint *tracepoint)
{
#if defined(CONFIG_MODULES) && defined(CONFIG_BPF_EVENTS)
	unsigned int i;

	for (i = 0; mod && i < mod->num_bpf_raw_events; i++)
		if (mod->bpf_raw_events[i].tp == tracepoint)
			return mod->bpf_raw_events[i].num_args;
#endif
	return INT_MAX;
}

/* What calls each callback of a tracepoint, unless a static call goes to the only one. */
#ifdef HAVE_TRACEPOINT_ITERATOR
#define swguard_tracepoint_iterator(tracepoint)	((unsigned long)(tracepoint)->iterator)
#else
#define swguard_tracepoint_iterator(...)	0UL
#endif

/* Under kCFI, a tracepoint is caught at ftrace's call site in its probestub. */
#if defined(HAVE_PROBESTUB) && defined(CONFIG_DYNAMIC_FTRACE)
#define SWGUARD_CAN_HOOK_STUBS		(SWGUARD_KCFI && SWGUARD_FTRACE_HAS_ARGS)
#define swguard_probestub(tracepoint)	((tracepoint)->probestub)
#else
#define SWGUARD_CAN_HOOK_STUBS		0
#define swguard_probestub(...)		NULL
#endif

/*
 * Whether an indirect call of a function would trap. With IBT, the kernel seals each function whose
 * address objtool has not seen taken, and for some time from 6.13 that included every probestub. A
 * function that can be called has an endbr at its entry, or under FineIBT in its preamble.
 */
static inline bool swguard_function_is_sealed(const void *function)
{
#ifdef CONFIG_X86_KERNEL_IBT
	const int preamble = 16;

	return *(const u32 *)function != gen_endbr() &&
	       *(const u32 *)(function - preamble) != gen_endbr();
#else
	return false;
#endif
}

/*
 * As swguard_frame(), for a call chain that begins at the caller of a traced function. With frame
 * pointers, ftrace's trampoline makes up a frame for that call, four words down the stack.
 */
#if defined(CONFIG_X86_64) && defined(HAVE_PROBESTUB)
#define swguard_ftrace_callers_frame(fregs)		\
	(ftrace_regs_get_stack_pointer(fregs) -		\
	 (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ? 4 * sizeof(long) : 0))
#else
#define swguard_ftrace_callers_frame(...)	0UL
#endif

#endif /* _SWGUARD_COMPAT_TRACEPOINT_H */
