/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The usual case of the gets and the put in <swguard/swguard.h>, inline. That header includes this
 * one, and nothing here is for use by name.
 *
 * The usual case is a free slot and no output to run. In any other case, the inline code changes
 * nothing and calls the exported function of the same name, which starts from the beginning.
 */
#ifndef _SWGUARD_INLINE_H
#define _SWGUARD_INLINE_H

#include <asm/local64.h>
#include <swguard/compat.h>
#include <swguard/guard.h>

/*
 * These are the first members of a probe and of its state on one CPU. Built modules have the
 * offsets in their code, so the two structures never change.
 */
struct __swguard_probe_cpu {
	const void *perf_events;	/* not NULL while perf needs to see each hit */
	local64_t admitted[SWGUARD_NR_LEVELS];
};

struct __swguard_probe {
	struct __swguard_probe_cpu __percpu *cpu;
	const void *event;		/* not NULL if the probe has a trace event of its own */
};

/* A slot's token is the address of a probe, or an address in the holder's code with this bit. */
#define __SWGUARD_TOKEN_IS_CODE	1UL

/* Take the slot if it is free. If @watched, @token is a probe, whose hit must need no output. */
static __always_inline bool __swguard_take_if_usual(struct swguard __percpu *guard, int level,
						    unsigned long token, bool watched)
{
	const struct __swguard_probe *watcher = (const struct __swguard_probe *)token;
	struct __swguard_probe_cpu *cpu = watched ? raw_cpu_ptr(watcher->cpu) : NULL;
	unsigned long unusual = raw_cpu_read(guard->holder[level]);

	if (watched) {
		/* An interrupt can change this. Either value is right, as it is only tested. */
		unusual |= (unsigned long)data_race(cpu->perf_events);
		unusual |= (unsigned long)watcher->event;
	}
	if (unlikely(unusual) || (watched && __swguard_hit_event_enabled()))
		return false;
	__swguard_take(guard, level, token);
	if (watched)
		local64_inc(&cpu->admitted[level]);
	return true;
}

/* Returns the rctx, or -1 if the exported function has to decide. A failure counts nowhere. */
static __always_inline int __swguard_get_if_usual(struct swguard __percpu *guard,
						  unsigned long token, bool watched)
{
	int level;

	preempt_disable_notrace();
	level = __swguard_level();
	/* Spelled out so that the common level's slot is at a constant address. */
	if (likely(level == SWGUARD_TASK)) {
		if (__swguard_take_if_usual(guard, SWGUARD_TASK, token, watched))
			return SWGUARD_TASK;
	} else if (__swguard_take_if_usual(guard, level, token, watched)) {
		return level;
	}
	preempt_enable_notrace();
	return -1;
}

static __always_inline int __swguard_get_shared(unsigned long ip)
{
	int rctx = -1;

	/* Only the exported function knows whether a built-in swguard has started. */
	if (!IS_BUILTIN(CONFIG_SWGUARD))
		rctx = __swguard_get_if_usual(&__swguard_shared, ip | __SWGUARD_TOKEN_IS_CODE,
					      false);
	return likely(rctx >= 0) ? rctx : swguard_get_recursion_context();
}

static __always_inline int __swguard_get_shared_for(struct swguard_probe *probe)
{
	int rctx = __swguard_get_if_usual(&__swguard_shared, (unsigned long)probe, false);

	return likely(rctx >= 0) ? rctx : swguard_get_recursion_context_for(probe);
}

static __always_inline int __swguard_get_watched(struct swguard __percpu *guard,
						 struct swguard_probe *probe)
{
	int rctx = __swguard_get_if_usual(guard, (unsigned long)probe, true);

	return likely(rctx >= 0) ? rctx : swguard_get_watched(guard, probe);
}

static __always_inline void __swguard_put_shared(int rctx)
{
	/* Spelled out so that the checks of the common level are against constants. */
	if (likely(rctx == SWGUARD_TASK) ? !__swguard_try_put(&__swguard_shared, SWGUARD_TASK) :
					   !__swguard_try_put(&__swguard_shared, rctx))
		return;
	swguard_put_recursion_context(rctx);
}

#endif /* _SWGUARD_INLINE_H */
