/* SPDX-License-Identifier: GPL-2.0 */
/* What a sweep has to know of each architecture's registers and debug exceptions. */
#ifndef _SWGUARD_SWEEP_ARCH_H
#define _SWGUARD_SWEEP_ARCH_H

#include <linux/preempt.h>
#include <linux/ptrace.h>

/* The registers with which a function returns to a caller that keeps nothing in any other. */
struct swguard_exit {
	unsigned long ip, sp, fp, shadow_sp;
};

#if defined(CONFIG_X86_64)

#include "borrowed/nmi_return.h"

#define SWGUARD_CAN_STEP		1

/* By the trap flag alone, because the kernel switches breakpoints off there. */
#define SWGUARD_STEPS_IN_NMI		1

/* An NMI arrives inside a debug exception, and a self-IPI before the next instruction. */
#define SWGUARD_STRIKES_ARE_PROMPT	1

#define swguard_stack_pointer()		current_stack_pointer

static inline bool swguard_regs_irqs_on(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_IF;
}

/* Right only if @regs are at the first instruction of a function. */
static inline unsigned long swguard_regs_return_address(const struct pt_regs *regs)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);
}

static __always_inline void swguard_exit_from_caller(struct swguard_exit *exit)
{
}

static __always_inline void swguard_exit_from_callee(struct swguard_exit *exit)
{
	unsigned long *frame = __builtin_frame_address(0);

	*exit = (struct swguard_exit){ _RET_IP_, (unsigned long)(frame + 2), frame[0] };
}

static __always_inline void swguard_clobber_registers(void)
{
	asm volatile("" : : : "rbx", "r12", "r13", "r14", "r15", "memory");
}

static inline void swguard_exit_to_regs(const struct swguard_exit *exit, struct pt_regs *regs)
{
	unsigned long ip = regs->ip, sp = regs->sp;

	regs->ip = exit->ip;
	regs->sp = exit->sp;
	regs->bp = exit->fp;
	regs->flags &= ~(X86_EFLAGS_TF | X86_EFLAGS_DF | X86_EFLAGS_AC);
	if (in_nmi())
		swguard_nmi_return_to(regs, ip, sp);
}

#elif defined(CONFIG_ARM64) && defined(CONFIG_HAVE_HW_BREAKPOINT)

#define SWGUARD_CAN_STEP		1

/* Moving the breakpoint ends in local_daif_restore(), which would unmask NMIs. */
#define SWGUARD_STEPS_IN_NMI		0

/* A debug exception masks NMIs too, and the GIC takes its time. */
#define SWGUARD_STRIKES_ARE_PROMPT	0

#define swguard_stack_pointer()		current_stack_pointer

static inline bool swguard_regs_irqs_on(const struct pt_regs *regs)
{
	return interrupts_enabled(regs);
}

static inline unsigned long swguard_regs_return_address(const struct pt_regs *regs)
{
	return regs->regs[30];
}

static __always_inline void swguard_exit_from_caller(struct swguard_exit *exit)
{
	asm volatile("mov %0, sp; mov %1, x18" : "=&r" (exit->sp), "=&r" (exit->shadow_sp));
}

static __always_inline void swguard_exit_from_callee(struct swguard_exit *exit)
{
	exit->ip = _RET_IP_;
	exit->fp = *(unsigned long *)__builtin_frame_address(0);
}

static __always_inline void swguard_clobber_registers(void)
{
	asm volatile("" : : : "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
		     "memory");
}

/*
 * A return from an exception to the kernel ignores regs->sp, so the code has to load that itself.
 */
static inline notrace void swguard_exit_now(const struct swguard_exit *exit)
{
	asm volatile("mov sp, %0; mov x29, %1; mov x18, %2; ret %3"
		     : : "r" (exit->sp), "r" (exit->fp), "r" (exit->shadow_sp), "r" (exit->ip));
}

static inline void swguard_exit_to_regs(const struct swguard_exit *exit, struct pt_regs *regs)
{
	regs->pc = (unsigned long)swguard_exit_now;
	regs->regs[0] = (unsigned long)exit;
	regs->pstate &= ~PSR_BTYPE_MASK;
}

#else

#define SWGUARD_CAN_STEP		0
#define SWGUARD_STEPS_IN_NMI		0
#define SWGUARD_STRIKES_ARE_PROMPT	0
#define swguard_stack_pointer()		0

static inline bool swguard_regs_irqs_on(const struct pt_regs *regs) { return false; }
static inline unsigned long swguard_regs_return_address(const struct pt_regs *regs) { return 0; }
static inline void swguard_exit_from_caller(struct swguard_exit *exit) { }
static inline void swguard_exit_from_callee(struct swguard_exit *exit) { }
static inline void swguard_clobber_registers(void) { }
static inline void swguard_exit_to_regs(const struct swguard_exit *exit, struct pt_regs *regs) { }

#endif

#endif /* _SWGUARD_SWEEP_ARCH_H */
