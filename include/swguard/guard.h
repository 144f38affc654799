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
 * Define SWGUARD_DEBUG before including this file to have each put checked. On
 * a kernel with lockdep, each get is then tracked as a lock too, so that a
 * splat about a forgotten put names the get.
 */
#ifndef _SWGUARD_GUARD_H
#define _SWGUARD_GUARD_H

#include <linux/bug.h>
#include <linux/compiler.h>
#include <linux/cpumask.h>
#include <linux/kernel.h>
#include <linux/lockdep.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/stringify.h>
#include <linux/types.h>

enum { SWGUARD_TASK, SWGUARD_SOFTIRQ, SWGUARD_HARDIRQ, SWGUARD_NMI, SWGUARD_NR_LEVELS };

/**
 * struct swguard - one CPU's share of a guard; all zeroes is ready for use
 * @holder: for each level, a non-zero token while it is held
 * @refusals: for each level, how many gets were turned away
 * @tracked: for each level, the get that lockdep has been told of, or NULL
 * @outer_ip: for each tracked level, where preemption had last been disabled before the get
 */
struct swguard {
	unsigned long holder[SWGUARD_NR_LEVELS];
	u64 refusals[SWGUARD_NR_LEVELS];
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	struct lockdep_map *tracked[SWGUARD_NR_LEVELS];
	unsigned long outer_ip[SWGUARD_NR_LEVELS];
#endif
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

/* Take a slot that was free when the caller, who has preemption off, looked at it. */
static __always_inline void __swguard_take(struct swguard __percpu *guard, int level,
					   unsigned long holder)
{
	/* An interrupt that has landed since then has put its slot back by now. */
	raw_cpu_write(guard->holder[level], holder);
	barrier();	/* with the one in __swguard_put(), keeps the holder's work inside */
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
	__swguard_take(guard, level, holder);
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

#ifdef CONFIG_DEBUG_LOCK_ALLOC

/* Set the address that a splat gives as "Preemption disabled at", and return the old address. */
static __always_inline unsigned long __swguard_blame(unsigned long ip)
{
#ifdef CONFIG_DEBUG_PREEMPT
	swap(current->preempt_disable_ip, ip);
#endif
	return ip;
}

/*
 * Tell lockdep of an admitted get, as a trylock without checks: it is listed among the held locks,
 * and adds no dependency. lockdep can be probed, so it is only called while the slot is held.
 */
static __always_inline void __swguard_track(struct swguard __percpu *guard, int rctx,
					    struct lockdep_map *site, unsigned long ip)
{
	/* lock_acquire() has a tracepoint, which needs RCU. */
	if (!rcu_is_watching())
		return;
	raw_cpu_write(guard->tracked[rctx], site);
	raw_cpu_write(guard->outer_ip[rctx], __swguard_blame(ip));
	lock_acquire(site, 0, 1, 2, 0, NULL, ip);
}

/* Every put does this, because the get may have been in a file that has SWGUARD_DEBUG. */
static __always_inline void __swguard_untrack(struct swguard __percpu *guard, int rctx)
{
	struct lockdep_map *site = raw_cpu_read(guard->tracked[rctx]);

	if (likely(!site))
		return;
	lock_release(site, _RET_IP_);
	__swguard_blame(raw_cpu_read(guard->outer_ip[rctx]));
	raw_cpu_write(guard->tracked[rctx], NULL);
}

#else

static __always_inline void __swguard_untrack(struct swguard __percpu *guard, int rctx) { }

#endif

/* Put if that is right. If not, change nothing and return what is wrong. */
static __always_inline const char *__swguard_try_put(struct swguard __percpu *guard, int rctx)
{
	if (unlikely(rctx < 0 || rctx >= SWGUARD_NR_LEVELS))
		return "of an rctx that no admitted get returns";
	if (unlikely(rctx != __swguard_level()))
		return "of another level's rctx";
	if (unlikely(!this_cpu_read(guard->holder[rctx])))
		return "without a hold";
	__swguard_untrack(guard, rctx);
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
	__swguard_untrack(guard, rctx);
	__swguard_put(guard, rctx);
}

#define __SWGUARD_HERE	__FILE__ ":" __stringify(__LINE__)

#if defined(SWGUARD_DEBUG) && defined(CONFIG_DEBUG_LOCK_ALLOC)
/* Evaluate a get, and track its hold as a lock that is named for this line. */
#define __SWGUARD_TRACKED(guard, get)						\
({										\
	static struct lockdep_map __site =					\
		STATIC_LOCKDEP_MAP_INIT("swguard get at " __SWGUARD_HERE, &__site);	\
	struct swguard __percpu *__guard = (guard);				\
	int __rctx = (get);							\
										\
	if (__rctx >= 0)							\
		__swguard_track(__guard, __rctx, &__site, _THIS_IP_);		\
	__rctx;									\
})

#define swguard_get(guard)	__SWGUARD_TRACKED(guard, swguard_get(__guard))
#endif

#ifdef SWGUARD_DEBUG
#define swguard_put(guard, rctx)						\
do {										\
	const char *__fault = __swguard_try_put(guard, rctx);			\
										\
	WARN_ONCE(__fault, "swguard: put %s, in %s() at %s:%d\n",		\
		  __fault, __func__, __FILE__, __LINE__);			\
} while (0)
#endif

struct __swguard_scope {
	struct swguard __percpu *guard;
	int rctx;
	const char *where;
};

static __always_inline void __swguard_scope_end(const struct __swguard_scope *scope)
{
#ifdef SWGUARD_DEBUG
	const char *fault = scope->rctx < 0 ? NULL : __swguard_try_put(scope->guard, scope->rctx);

	WARN_ONCE(fault, "swguard: put %s, on leaving the scope at %s\n", fault, scope->where);
#else
	if (scope->rctx >= 0)
		swguard_put(scope->guard, scope->rctx);
#endif
}

/**
 * SWGUARD_SCOPED() - get, and put on leaving the scope if the get was admitted
 * @name: the name of a new const int, which has the result of swguard_get()
 * @guard: the guard
 *
 * The put comes however the scope is left: at its end, or by return, break or goto. Do not call
 * swguard_put() as well. This is a declaration, so no goto may jump past it into its scope.
 *
 * Context: As for swguard_get().
 */
#define SWGUARD_SCOPED(name, guard)							\
	struct swguard __percpu *const __swguard_of_##name = (guard);			\
	const struct __swguard_scope __swguard_scope_of_##name				\
		__attribute__((__cleanup__(__swguard_scope_end))) = {			\
		__swguard_of_##name, swguard_get(__swguard_of_##name), __SWGUARD_HERE	\
	};										\
	const int name = __swguard_scope_of_##name.rctx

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
