/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inline part of the gets in <swguard/swguard.h>. Nothing here is for use by name.
 *
 * The usual case is a free slot and no output to run. In any other case this code changes nothing,
 * and its caller starts again in the exported function.
 */
#ifndef _SWGUARD_INLINE_H
#define _SWGUARD_INLINE_H

#include <linux/jump_label.h>
#include <asm/local64.h>
#include <swguard/guard.h>

/* The shared guard. A slot holds the address of a probe, or a code address with this bit set. */
DECLARE_SWGUARD(__swguard_shared);
#define __SWGUARD_TOKEN_IS_CODE	1UL

/*
 * A watched get counts inline, and so depends on the first members of a probe and of its per-CPU
 * state. The number in the key's name is the version of these two structures. Every watched get
 * refers to the key, so a module that was built for another version fails to load.
 */
struct __swguard_probe_cpu {
	unsigned long extra_work;	/* 0 if a hit only has to be counted */
	local64_t admitted[SWGUARD_NR_LEVELS];
};

struct __swguard_probe {
	struct __swguard_probe_cpu __percpu *cpu;
};

DECLARE_STATIC_KEY_FALSE(__swguard_hit_event_v2);
#define __swguard_hit_event_key		__swguard_hit_event_v2

/* Whether the trace event swguard:swguard_hit is enabled. */
#define __swguard_hit_event_is_on()	static_branch_unlikely(&__swguard_hit_event_key)

/* Take the slot if it is free. If @watched, @token is a probe, whose hit must need no output. */
static __always_inline bool __swguard_take_if_usual(struct swguard __percpu *guard, int level,
						    unsigned long token, bool watched)
{
	const struct __swguard_probe *watcher = (const struct __swguard_probe *)token;
	struct __swguard_probe_cpu *cpu = watched ? raw_cpu_ptr(watcher->cpu) : NULL;
	unsigned long unusual = raw_cpu_read(guard->holder[level]);

	if (watched)
		/* An interrupt can change this. Either value is right, as it is only tested. */
		unusual |= data_race(cpu->extra_work);
	if (unlikely(unusual) || (watched && __swguard_hit_event_is_on()))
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

#endif /* _SWGUARD_INLINE_H */
