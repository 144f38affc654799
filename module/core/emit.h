/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from a source through the guard. A hit that is only counted stays in
 * the inline part, and all else is a tail call, so a handler needs no stack frame.
 */
#ifndef _SWGUARD_CORE_EMIT_H
#define _SWGUARD_CORE_EMIT_H

#include <linux/rculist.h>

#include "compat.h"
#include "core/probe.h"
#include "fields/hit_event.h"

DECLARE_SWGUARD(swguard_guard);

/* The probe that refused calls of swguard_get_recursion_context() count against. */
extern struct swguard_probe swguard_direct;

enum swguard_outcome { SWGUARD_WAS_REFUSED, SWGUARD_WAS_COUNTED, SWGUARD_IS_WANTED };

bool swguard_emit_refused(struct swguard_probe *probe);
bool swguard_emit_and_put(struct swguard_probe *probe, const void *context, long value,
			  unsigned long ip, unsigned long frame, int rctx);
void swguard_emit_each(struct hlist_head *probes, const void *context, long value,
		       unsigned long ip, unsigned long frame);

/* In trace.c. */
void swguard_trace_fire(struct swguard_hit *hit);

/* Count an admitted hit, and say whether anybody wants more than that. */
static __always_inline bool swguard_emit_count(struct swguard_probe *probe, int rctx)
{
	struct swguard_probe_cpu *cpu = raw_cpu_ptr(probe->cpu);

	local64_inc(&cpu->count[SWGUARD_ADMITTED + rctx]);
	return unlikely(READ_ONCE(cpu->listeners)) || trace_swguard_hit_enabled();
}

static __always_inline enum swguard_outcome swguard_emit_admit(struct swguard_probe *probe,
							       int level)
{
	if (unlikely(__swguard_claim(&swguard_guard, level, (unsigned long)probe) < 0))
		return SWGUARD_WAS_REFUSED;
	if (swguard_emit_count(probe, level))
		return SWGUARD_IS_WANTED;
	__swguard_put(&swguard_guard, level);
	return SWGUARD_WAS_COUNTED;
}

/*
 * Evaluates to false if the hit was refused. A macro, so that the arguments
 * after the first are worked out only for a listener: see struct swguard_hit.
 * Task level is spelled out so that its slot and counter are at fixed offsets.
 */
#define swguard_emit_hit(hit_probe, context, value, ip, frame)				\
({											\
	struct swguard_probe *__probe = (hit_probe);					\
	enum swguard_outcome __outcome;							\
											\
	preempt_disable_notrace();							\
	if (likely(__swguard_level() == SWGUARD_TASK))					\
		__outcome = swguard_emit_admit(__probe, SWGUARD_TASK);			\
	else										\
		__outcome = swguard_emit_admit(__probe, __swguard_level());		\
	__outcome == SWGUARD_WAS_COUNTED ? true :					\
	__outcome == SWGUARD_WAS_REFUSED ? swguard_emit_refused(__probe) :		\
	swguard_emit_and_put(__probe, context, value, ip, frame, __swguard_level());	\
})

#define swguard_site_probe(node)	hlist_entry(node, struct swguard_probe, site_node)

#endif /* _SWGUARD_CORE_EMIT_H */
