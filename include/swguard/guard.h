/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A per-CPU recursion guard with one slot for each of task, softirq, hardirq
 * and NMI level. It refuses a handler that triggers itself, and still admits
 * the interrupt that lands in the middle of one.
 *
 * This header stands alone: copy it into any module or kernel tree.
 *
 * Preemption is off while a slot is held, so a holder must not sleep: no
 * mutex, GFP_KERNEL or copy_from_user(), and on PREEMPT_RT no allocation or
 * spinlock_t at all.
 *
 * A refusal is not proof of recursion. On its way in and out, an interrupt
 * briefly runs at the level of the code that it interrupted, and is refused if
 * that code holds the slot. A security hook must never read a refusal as
 * permission.
 *
 * Define SWGUARD_DEBUG before including this file to have each put checked.
 */
#ifndef _SWGUARD_GUARD_H
#define _SWGUARD_GUARD_H

#include <linux/bug.h>
#include <linux/compiler.h>
#include <linux/cpumask.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/types.h>

enum { SWGUARD_TASK, SWGUARD_SOFTIRQ, SWGUARD_HARDIRQ, SWGUARD_NMI, SWGUARD_NR_LEVELS };

/**
 * struct swguard - one CPU's share of a guard; all zeroes is ready for use
 * @holder: for each level, a non-zero token while it is held
 * @refusals: for each level, how many gets were turned away
 */
struct swguard {
	unsigned long holder[SWGUARD_NR_LEVELS];
	u64 refusals[SWGUARD_NR_LEVELS];
};

#define DEFINE_SWGUARD(name)	DEFINE_PER_CPU(struct swguard, name)
#define DECLARE_SWGUARD(name)	DECLARE_PER_CPU(struct swguard, name)

/*
 * in_softirq() would take disabled bottom halves for a softirq, and the
 * preempt count alone shows no softirq on PREEMPT_RT.
 */
static __always_inline int __swguard_level(void)
{
	if (likely(!(preempt_count() & (NMI_MASK | HARDIRQ_MASK)) && !in_serving_softirq()))
		return SWGUARD_TASK;
	if (preempt_count() & NMI_MASK)
		return SWGUARD_NMI;
	return preempt_count() & HARDIRQ_MASK ? SWGUARD_HARDIRQ : SWGUARD_SOFTIRQ;
}

static __always_inline int __swguard_claim(struct swguard __percpu *guard, int level,
					   unsigned long holder)
{
	if (unlikely(raw_cpu_read(guard->holder[level]))) {
		/* A 32-bit CPU would mask interrupts for a this_cpu_inc() this wide. */
		if (IS_ENABLED(CONFIG_64BIT))
			this_cpu_inc(guard->refusals[level]);
		else
			raw_cpu_inc(guard->refusals[level]);
		preempt_enable_notrace();
		return -1;
	}
	/* An interrupt that lands here has put its slot back by the time we resume. */
	raw_cpu_write(guard->holder[level], holder);
	barrier();	/* with the one in __swguard_put(), keeps the holder's work inside */
	return level;
}

static __always_inline int __swguard_get(struct swguard __percpu *guard, unsigned long holder)
{
	int level;

	preempt_disable_notrace();
	level = __swguard_level();
	/* Spelled out so that the common level's slot is at a constant address. */
	if (likely(level == SWGUARD_TASK))
		return __swguard_claim(guard, SWGUARD_TASK, holder);
	return __swguard_claim(guard, level, holder);
}

static __always_inline void __swguard_put(struct swguard __percpu *guard, int rctx)
{
	barrier();
	raw_cpu_write(guard->holder[rctx], 0);
	preempt_enable_notrace();
}

/* Put if that is right. If not, change nothing and return what is wrong. */
static __always_inline const char *__swguard_try_put(struct swguard __percpu *guard, int rctx)
{
	if (unlikely(rctx < 0 || rctx >= SWGUARD_NR_LEVELS))
		return "of an rctx that no admitted get returns";
	if (unlikely(rctx != __swguard_level()))
		return "of another level's rctx";
	if (unlikely(!this_cpu_read(guard->holder[rctx])))
		return "without a hold";
	__swguard_put(guard, rctx);
	return NULL;
}

/**
 * swguard_get() - take this CPU's slot for the current level
 * @guard: the guard
 *
 * Context: Any, NMI included. Disables preemption if it admits, and leaves the
 *          interrupt flag alone.
 * Return: The level, which is the rctx for swguard_put() and an index for
 *         per-CPU buffers; or -1, with nothing to put, if the slot is held.
 */
static __always_inline int swguard_get(struct swguard __percpu *guard)
{
	return __swguard_get(guard, 1);
}

/**
 * swguard_put() - free the slot of an admitted swguard_get()
 * @guard: the guard
 * @rctx: what that get returned
 *
 * With SWGUARD_DEBUG, a wrong put warns once for its call site and does nothing.
 *
 * Context: That of the get. Restores preemption.
 */
static __always_inline void swguard_put(struct swguard __percpu *guard, int rctx)
{
	__swguard_put(guard, rctx);
}

#ifdef SWGUARD_DEBUG
#define swguard_put(guard, rctx)						\
do {										\
	const char *__fault = __swguard_try_put(guard, rctx);			\
										\
	WARN_ONCE(__fault, "swguard: put %s, in %s() at %s:%d\n",		\
		  __fault, __func__, __FILE__, __LINE__);			\
} while (0)
#endif

/**
 * swguard_refusals() - count the gets that a level has turned away
 * @guard: the guard
 * @rctx: the level
 *
 * Context: Any.
 * Return: The sum over all possible CPUs, or 0 if @rctx is not a level.
 */
static inline u64 swguard_refusals(struct swguard __percpu *guard, int rctx)
{
	u64 sum = 0;
	int cpu;

	if (rctx < 0 || rctx >= SWGUARD_NR_LEVELS)
		return 0;
	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(guard, cpu)->refusals[rctx]);
	return sum;
}

#endif /* _SWGUARD_GUARD_H */
