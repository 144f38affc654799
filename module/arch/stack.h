/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture has on its stack, for call chains and for return hooks. */
#ifndef _SWGUARD_ARCH_STACK_H
#define _SWGUARD_ARCH_STACK_H

#include <linux/ptrace.h>

/*
 * x86's unwinder skips the frames below regs->sp, so swguard_regs_start_above() can hide our own
 * frames from a call chain. Other architectures unwind from the frame in which
 * perf_fetch_caller_regs() ran. That frame must still exist when the sample is taken, so there a
 * function that is marked __makes_regs is inlined into its caller.
 */
#ifdef CONFIG_X86
#define __makes_regs				noinline
#define swguard_frame()				((unsigned long)current_stack_pointer)
#define swguard_regs_start_above(regs, frame)	((regs)->sp = (frame))
#else
#define __makes_regs				__always_inline
#define swguard_frame()				0UL
#define swguard_regs_start_above(...)		do { } while (0)
#endif

/*
 * A return hook marks the address that it saves with a key for the call: on x86 the address's place
 * on the stack, and on arm64 the caller's frame pointer. A chain of tail calls has one key.
 */
#if defined(CONFIG_X86)
#define swguard_entry_key(regs)		kernel_stack_pointer(regs)
#define swguard_return_key(regs)	(kernel_stack_pointer(regs) - sizeof(long))
#define swguard_entry_caller(regs)	(*(unsigned long *)kernel_stack_pointer(regs))
#elif defined(CONFIG_ARM64)
/* frame_pointer() and procedure_link_pointer() only take a variable that is named "regs". */
#define swguard_entry_key(pt_regs)	((pt_regs)->regs[29])
#define swguard_return_key(regs)	swguard_entry_key(regs)
#define swguard_entry_caller(pt_regs)	((pt_regs)->regs[30])
#else
#define swguard_entry_key(...)		ULONG_MAX
#define swguard_return_key(...)		ULONG_MAX
#define swguard_entry_caller(...)	0UL
#endif

#endif /* _SWGUARD_ARCH_STACK_H */
