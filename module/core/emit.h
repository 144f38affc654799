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
#include "fields/filter.h"
#include "fields/hit_event_def.h"
#include "fields/probe_event.h"
#include "perf/event.h"

/**
 * enum swguard_outcome - what is left to do after swguard_emit_begin()
 * @SWGUARD_WAS_REFUSED: the slot is held by someone else. Call swguard_emit_refused().
 * @SWGUARD_WAS_COUNTED: nothing. The hit has been counted, as admitted or as filtered.
 * @SWGUARD_NEEDS_MORE: the hit's slot is free. Call swguard_emit_more().
 *
 * Preemption is still off in each case, and the functions that are named enable it.
 */
enum swguard_outcome { SWGUARD_WAS_REFUSED, SWGUARD_WAS_COUNTED, SWGUARD_NEEDS_MORE };

/* The parameters from context to frame become the members of a struct swguard_hit. */
bool swguard_emit_refused(struct swguard_probe *probe);
bool swguard_emit_finish(struct swguard_probe *probe, const void *context, long value,
			 unsigned long ip, unsigned long frame, int rctx);
bool swguard_emit_finish_direct(struct swguard_probe *probe, const void *context, long value,
				unsigned long ip, unsigned long frame, int rctx);
bool swguard_emit_finish_fields(struct swguard_probe *probe, const void *context, long value,
				unsigned long ip, unsigned long frame, int rctx);
void swguard_emit_each(struct hlist_head *probes, const void *context, long value,
		       unsigned long ip, unsigned long frame);
void swguard_emit_each_with_fields(struct hlist_head *probes, const void *context, long value,
				   unsigned long ip, unsigned long frame);
void swguard_emit_under_breakpoint(struct swguard_probe *probe, struct pt_regs *regs,
				   unsigned long ip, int level);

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

/*
 * For a hit that swguard_emit_count() wants seen. Returns true if the hit only had to be counted
 * towards a sampling period after all, which this function has then done.
 */
static __always_inline bool swguard_emit_try_count(struct swguard_probe *probe, int rctx)
{
	return !trace_swguard_hit_enabled() && swguard_perf_event_try_count(probe, rctx);
}

/* For a probe without fields. A hit that needs more has been counted. */
static __always_inline enum swguard_outcome swguard_emit_plain_at(struct swguard_probe *probe,
								  int level)
{
	struct swguard_probe_cpu *cpu = raw_cpu_ptr(probe->cpu);
	/* READ_ONCE() would keep the compiler from testing both words in one instruction. */
	unsigned long perf_events = (unsigned long)data_race(cpu->perf_events);
	unsigned long unusual = raw_cpu_read(__swguard_shared.holder[level]) | perf_events;

	if (likely(!unusual) && !trace_swguard_hit_enabled()) {
		local64_inc(&cpu->count[SWGUARD_ADMITTED + level]);
		return SWGUARD_WAS_COUNTED;
	}
	barrier();	/* or the compiler would keep the slot's word, at a cost to the usual hit */
	if (unlikely(swguard_context_is_held(level)))
		return SWGUARD_WAS_REFUSED;
	local64_inc(&cpu->count[SWGUARD_ADMITTED + level]);
	return swguard_emit_try_count(probe, level) ? SWGUARD_WAS_COUNTED : SWGUARD_NEEDS_MORE;
}

/* For a probe with fields. A hit that needs more has passed a direct filter, and is not counted. */
static __always_inline enum swguard_outcome swguard_emit_fields_at(struct swguard_probe *probe,
								   const void *context, int level)
{
	if (unlikely(swguard_context_is_held(level)))
		return SWGUARD_WAS_REFUSED;
	if (!probe->fields->filter_is_direct || swguard_filter_run_direct(probe->fields, context))
		return SWGUARD_NEEDS_MORE;
	swguard_probe_count(probe, SWGUARD_FILTERED);
	return SWGUARD_WAS_COUNTED;
}

/*
 * Take a hit as far as it goes without a call. Task level gets its own copy of the code, with the
 * slot and the counter at fixed offsets.
 */
static __always_inline enum swguard_outcome
swguard_emit_begin(struct swguard_probe *probe, const void *context, bool with_fields)
{
	if (likely(__swguard_level() == SWGUARD_TASK))
		return with_fields ? swguard_emit_fields_at(probe, context, SWGUARD_TASK) :
				     swguard_emit_plain_at(probe, SWGUARD_TASK);
	barrier();	/* or the compiler would keep the preempt count, at a cost to task level */
	return with_fields ? swguard_emit_fields_at(probe, context, __swguard_level()) :
			     swguard_emit_plain_at(probe, __swguard_level());
}

static __always_inline bool swguard_emit_more(struct swguard_probe *probe, const void *context,
					      long value, unsigned long ip, unsigned long frame,
					      int rctx, bool with_fields)
{
	if (!with_fields)
		return swguard_emit_finish(probe, context, value, ip, frame, rctx);
	if (probe->fields->all_direct)
		return swguard_emit_finish_direct(probe, context, value, ip, frame, rctx);
	return swguard_emit_finish_fields(probe, context, value, ip, frame, rctx);
}

/* A macro, so that @value, @ip and @frame are evaluated only for a hit that needs them. */
#define __SWGUARD_EMIT(with_fields, probe, context, value, ip, frame)				\
({												\
	struct swguard_probe *__probe = (probe);						\
	const void *__context = (context);							\
	const bool __fields = (with_fields);							\
	enum swguard_outcome __outcome = swguard_emit_begin(__probe, __context, __fields);	\
	bool __admitted = true;									\
												\
	if (__outcome == SWGUARD_WAS_COUNTED)							\
		preempt_enable_notrace();							\
	else if (__outcome == SWGUARD_WAS_REFUSED)						\
		__admitted = swguard_emit_refused(__probe);					\
	else											\
		__admitted = swguard_emit_more(__probe, __context, value, ip, frame,		\
					       __swguard_level(), __fields);			\
	__admitted;										\
})

/*
 * SWGUARD_EMIT_HIT() and SWGUARD_EMIT_WITH_FIELDS(), for a caller that has had to disable
 * preemption to find the probe. These enable preemption again.
 */
#define SWGUARD_EMIT_PINNED(...)	__SWGUARD_EMIT(false, __VA_ARGS__)
#define SWGUARD_EMIT_FIELDS_PINNED(...)	__SWGUARD_EMIT(true, __VA_ARGS__)

/**
 * SWGUARD_EMIT_HIT() - take one hit through the guard, to its counter and its outputs
 * @probe: the probe that fired
 * @context: see struct swguard_hit, which has a table of these for each kind
 * @value: see struct swguard_hit
 * @ip: see struct swguard_hit
 * @frame: see struct swguard_hit
 *
 * @value, @ip and @frame are evaluated only for a hit that has an output. They must have no side
 * effects.
 *
 * Context: Any.
 * Return: False if the guard refused the hit.
 */
#define SWGUARD_EMIT_HIT(probe, context, value, ip, frame)		\
({									\
	preempt_disable_notrace();					\
	SWGUARD_EMIT_PINNED(probe, context, value, ip, frame);		\
})

/*
 * The same for a probe with fields. A kind chooses between the two when it attaches the probe, so
 * that other probes pay nothing for the choice.
 */
#define SWGUARD_EMIT_WITH_FIELDS(probe, context, value, ip, frame)	\
({									\
	preempt_disable_notrace();					\
	SWGUARD_EMIT_FIELDS_PINNED(probe, context, value, ip, frame);	\
})

#endif /* _SWGUARD_CORE_EMIT_H */
