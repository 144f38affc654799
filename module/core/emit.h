/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from a source's handler through the shared guard. See emit.c for the outputs.
 *
 * Most hits are only counted. Such a hit runs nothing but the inline code below. Every
 * other case leaves the handler by a tail call, so that the handler needs no stack frame.
 *
 * A hit that is only counted looks at its slot, but does not take it. It calls nothing, so all
 * that can nest in it at its own level is the kernel's code for entering or leaving an
 * interrupt. A hit from there is no recursion, and a held slot would refuse it.
 */
#ifndef _SWGUARD_CORE_EMIT_H
#define _SWGUARD_CORE_EMIT_H

#include <linux/rculist.h>

#include "compat.h"
#include "core/context.h"
#include "core/hit.h"
#include "core/probe.h"
#include "fields/hit_event_def.h"
#include "fields/probe_event.h"

/**
 * enum swguard_outcome - what is left to do after swguard_emit_begin()
 * @SWGUARD_WAS_REFUSED: the slot is held by someone else. Call swguard_emit_refused().
 * @SWGUARD_WAS_COUNTED: nothing. The hit has been counted.
 * @SWGUARD_NEEDS_OUTPUT: the hit has been counted, its slot is free, and preemption is still
 *                        off. Call swguard_emit_finish().
 */
enum swguard_outcome { SWGUARD_WAS_REFUSED, SWGUARD_WAS_COUNTED, SWGUARD_NEEDS_OUTPUT };

/* The parameters from context to frame become the members of a struct swguard_hit. */
bool swguard_emit_refused(struct swguard_probe *probe);
bool swguard_emit_finish(struct swguard_probe *probe, const void *context, long value,
			 unsigned long ip, unsigned long frame, int rctx);
void swguard_emit_each(struct hlist_head *probes, const void *context, long value,
		       unsigned long ip, unsigned long frame);

/*
 * A probe with fields takes these in place of SWGUARD_EMIT_HIT() and swguard_emit_each(). A kind
 * chooses when it attaches the probe, so that other probes pay nothing for the choice.
 */
void swguard_emit_with_fields(struct swguard_probe *probe, const void *context, long value,
			      unsigned long ip, unsigned long frame);
void swguard_emit_each_with_fields(struct hlist_head *probes, const void *context, long value,
				   unsigned long ip, unsigned long frame);

/* These are for created probes. */
void swguard_emit_output_held(struct swguard_probe *probe, const void *context, long value,
			      unsigned long ip, unsigned long frame, int rctx);
bool swguard_emit_typed(struct swguard_probe *probe, const void *context, long value,
			unsigned long ip, unsigned long frame);
int swguard_emit_watched(struct swguard_probe *probe, unsigned long ip, unsigned long frame,
			 int rctx);
int swguard_emit_refused_by(struct swguard __percpu *guard, struct swguard_probe *probe);

/* Whether a created probe is typed, and its own trace event is on. */
static __always_inline bool swguard_emit_is_typed(const struct swguard_probe *probe)
{
	return unlikely(swguard_probe_event_is_on(probe));
}

/* Count an admitted hit. Returns whether a perf event or the trace event needs to see it. */
static __always_inline bool swguard_emit_count(struct swguard_probe *probe, int rctx)
{
	struct swguard_probe_cpu *cpu = raw_cpu_ptr(probe->cpu);

	local64_inc(&cpu->count[SWGUARD_ADMITTED + rctx]);
	return unlikely(READ_ONCE(cpu->perf_events)) || trace_swguard_hit_enabled();
}

static __always_inline enum swguard_outcome swguard_emit_begin_at(struct swguard_probe *probe,
								  int level)
{
	if (unlikely(swguard_context_is_held(level))) {
		preempt_enable_notrace();
		return SWGUARD_WAS_REFUSED;
	}
	if (swguard_emit_count(probe, level))
		return SWGUARD_NEEDS_OUTPUT;
	preempt_enable_notrace();
	return SWGUARD_WAS_COUNTED;
}

/* Count the hit if the current level's slot is free. */
static __always_inline enum swguard_outcome swguard_emit_begin(struct swguard_probe *probe)
{
	preempt_disable_notrace();
	/* Task level gets its own copy of the code, with the slot and counter at fixed offsets. */
	if (likely(__swguard_level() == SWGUARD_TASK))
		return swguard_emit_begin_at(probe, SWGUARD_TASK);
	return swguard_emit_begin_at(probe, __swguard_level());
}

/**
 * SWGUARD_EMIT_HIT() - take one hit through the guard, to its counter and its outputs
 * @probe: the probe that fired
 * @context: see struct swguard_hit, which has a table of these for each kind
 * @value: see struct swguard_hit
 * @ip: see struct swguard_hit
 * @frame: see struct swguard_hit
 *
 * This is a macro so that @context, @value, @ip and @frame are evaluated only for a hit
 * that has an output. They must have no side effects.
 *
 * Context: Any.
 * Return: False if the guard refused the hit.
 */
#define SWGUARD_EMIT_HIT(probe, context, value, ip, frame)				\
({											\
	struct swguard_probe *__probe = (probe);					\
	enum swguard_outcome __outcome = swguard_emit_begin(__probe);			\
	bool __admitted;								\
											\
	if (__outcome == SWGUARD_WAS_COUNTED)						\
		__admitted = true;							\
	else if (__outcome == SWGUARD_WAS_REFUSED)					\
		__admitted = swguard_emit_refused(__probe);				\
	else										\
		__admitted = swguard_emit_finish(__probe, context, value, ip, frame,	\
						 __swguard_level());			\
	__admitted;									\
})

#endif /* _SWGUARD_CORE_EMIT_H */
