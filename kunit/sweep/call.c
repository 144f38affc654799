// SPDX-License-Identifier: GPL-2.0
/*
 * Calling a function that may spin for ever, or return with something still disabled.
 *
 * A deadlock in an interrupt would cost the machine a CPU, and soon hang every other. So the
 * watchdog rewrites the registers of the spinning code, as if its outermost call had returned. Like
 * an oops, that leaves its locks held.
 */

#include <linux/debug_locks.h>
#include <linux/interrupt.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "borrowed/kasan_stack.h"
#include "call.h"

/*
 * An NMI that finds interrupts disabled may have landed in the entry code of an interrupt, on top
 * of the spinning code, and that must not be abandoned. It does not land there so often in a row.
 */
#define MASKED_SAMPLES	4

static noinline notrace void swguard_call_inner(struct swguard_call *call, void (*fn)(void *arg),
						void *arg)
{
	swguard_exit_from_callee(&call->exit);
	barrier();
	WRITE_ONCE(call->task, current);
	fn(arg);
	WRITE_ONCE(call->task, NULL);
}

/* This saves every callee-saved register, and uses none after the call. */
static noinline notrace void swguard_call_outer(struct swguard_call *call, void (*fn)(void *arg),
						void *arg)
{
	swguard_exit_from_caller(&call->exit);
	swguard_call_inner(call, fn, arg);
	swguard_clobber_registers();
}

struct swguard_masks {
	int irqs_off, softirq, preempt, rcu, locks;
};

static struct swguard_masks swguard_call_masks(void)
{
	return (struct swguard_masks){ irqs_disabled(), softirq_count(),
				       preempt_count() & PREEMPT_MASK, rcu_preempt_depth(),
				       lockdep_depth(current) };
}

static void swguard_call_restore(const struct swguard_masks *masks)
{
	/* Lockdep would report the locks that were left held against the next code to run. */
	if (lockdep_depth(current) != masks->locks)
		debug_locks_off();
	if (masks->irqs_off && !irqs_disabled())
		local_irq_disable();
	else if (!masks->irqs_off && irqs_disabled())
		local_irq_enable();
	while ((preempt_count() & PREEMPT_MASK) > masks->preempt)
		preempt_enable();
	while (softirq_count() > masks->softirq)
		local_bh_enable();
	while (rcu_preempt_depth() > masks->rcu)
		rcu_read_unlock();
}

/*
 * Returns false if @fn has left interrupts, softirqs or preemption otherwise than it found them.
 * They have then been put right. It may return with a sleeping lock or in an RCU read section, for
 * check() to end, unless it has been abandoned.
 */
bool swguard_call(struct swguard_call *call, void (*fn)(void *arg), void *arg)
{
	struct swguard_masks before = swguard_call_masks(), after;

	call->masked_samples = 0;
	swguard_call_outer(call, fn, arg);
	after = swguard_call_masks();
	if (call->masked_samples < MASKED_SAMPLES && after.irqs_off == before.irqs_off &&
	    after.softirq == before.softirq && after.preempt == before.preempt)
		return true;
	swguard_call_restore(&before);
	return false;
}

/* From an interrupt that has @regs. Returns true if it has stopped @call, which will now return. */
bool swguard_call_abandon(struct swguard_call *call, struct pt_regs *regs)
{
	unsigned long sp = kernel_stack_pointer(regs);

	if (!SWGUARD_CAN_STEP || READ_ONCE(call->task) != current ||
	    call->exit.sp - sp >= THREAD_SIZE)
		return false;
	if (!swguard_regs_irqs_on(regs) && ++call->masked_samples < MASKED_SAMPLES)
		return false;
	call->masked_samples = MASKED_SAMPLES;
	WRITE_ONCE(call->task, NULL);
	swguard_unpoison_stack(sp, call->exit.sp);
	swguard_exit_to_regs(&call->exit, regs);
	return true;
}
