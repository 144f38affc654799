/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The path of a hit. A source calls swguard_emit_hit(), and the hit ends in one of three places:
 *
 *  - Inline, if it only has to be counted, or if a filter on registers rejects it. Such a hit calls
 *    nothing and so cannot recurse. It does not take its slot: all that can nest in it at its own
 *    level is the kernel's code for entering or leaving an interrupt, which must not be refused.
 *  - In swguard_emit_peek(), if it is rejected, or only counted, by a filter that reads the
 *    kernel's memory. That holds the slot, but calls nothing.
 *  - In swguard_emit_guarded(), which gets the slot, filters, counts, runs the outputs, and puts.
 *
 * A "within" comes before all that. It rejects most hits inline, and sends the rest through
 * swguard_emit_scoped().
 */
#ifndef _SWGUARD_EMIT_EMIT_H
#define _SWGUARD_EMIT_EMIT_H

#include "core/context.h"
#include "emit/scope.h"
#include "fields/filter.h"
#include "perf/event.h"
#include "trace/probe_event.h"

/* @ip and @context are in the registers in which an ftrace callback gets them. */
bool swguard_emit_guarded(unsigned long ip, struct swguard_probe *probe, long level,
			  const void *context, long value, unsigned long frame);
bool swguard_emit_peek(unsigned long ip, struct swguard_probe *probe, long level,
		       const void *context, long value, unsigned long frame);
bool swguard_emit_scoped(unsigned long ip, struct swguard_probe *probe, long level,
			 const void *context, long value, unsigned long frame);

enum swguard_emit_next {
	SWGUARD_EMIT_DONE, SWGUARD_EMIT_PEEK, SWGUARD_EMIT_GUARDED, SWGUARD_EMIT_SCOPED
};

/* Deal with an admitted hit that needs no output. Otherwise change nothing, and return false. */
static __always_inline bool swguard_emit_only_counts(struct swguard_probe *probe, int level)
{
	return !swguard_probe_event_is_on(probe) && !__swguard_hit_event_is_on() &&
	       swguard_perf_event_try_count(probe, level);
}

/* The slot is free. Count the hit if it needs no slot, or else say where it goes on. */
static __always_inline enum swguard_emit_next swguard_emit_unheld(struct swguard_probe *probe,
								  int level, const void *context,
								  long value)
{
	const struct swguard_comparison *filter = READ_ONCE(probe->filter);
	enum swguard_counter verdict = SWGUARD_ADMITTED;

	if (filter)
		verdict = swguard_filter_registers(probe, filter, context, value);
	if (verdict == SWGUARD_FILTERED) {
		swguard_probe_count(probe, SWGUARD_FILTERED);
		return SWGUARD_EMIT_DONE;
	}
	if (verdict == SWGUARD_UNDECIDED)
		return SWGUARD_EMIT_PEEK;
	if (!swguard_emit_only_counts(probe, level))
		return SWGUARD_EMIT_GUARDED;
	swguard_probe_count(probe, SWGUARD_ADMITTED + level);
	return SWGUARD_EMIT_DONE;
}

/* The same for any hit. */
static __always_inline enum swguard_emit_next swguard_emit_inline(struct swguard_probe *probe,
								  int level, const void *context,
								  long value)
{
	/* One test of two words, so that a hit of a probe without fields or samples costs least. */
	unsigned long work = raw_cpu_read(__swguard_shared.holder[level]) |
			     raw_cpu_read(probe->cpu->extra_work);

	if (likely(!work) && !__swguard_hit_event_is_on()) {
		swguard_probe_count(probe, SWGUARD_ADMITTED + level);
		return SWGUARD_EMIT_DONE;
	}
	barrier();	/* or the compiler would keep probe->cpu, at a cost to other hits */
	/* One more finds both a held slot and a scope, so other probes pay nothing for scopes. */
	if (likely(!(work & ~SWGUARD_WORK_USUAL)))
		return swguard_emit_unheld(probe, level, context, value);
	if (!probe->scope)
		return SWGUARD_EMIT_GUARDED;
	if (!swguard_scope_rules_out(probe, level))
		return SWGUARD_EMIT_SCOPED;
	swguard_probe_count(probe, SWGUARD_FILTERED);
	return SWGUARD_EMIT_DONE;
}

static __always_inline bool swguard_emit_call(enum swguard_emit_next next, unsigned long ip,
					      struct swguard_probe *probe, long level,
					      const void *context, long value, unsigned long frame)
{
	if (next == SWGUARD_EMIT_PEEK)
		return swguard_emit_peek(ip, probe, level, context, value, frame);
	if (next == SWGUARD_EMIT_SCOPED)
		return swguard_emit_scoped(ip, probe, level, context, value, frame);
	return swguard_emit_guarded(ip, probe, level, context, value, frame);
}

#define swguard_emit_at(probe, level, context, value, ip, frame)				\
({												\
	enum swguard_emit_next __next = swguard_emit_inline(probe, level, context, value);	\
												\
	__next == SWGUARD_EMIT_DONE ||								\
		swguard_emit_call(__next, ip, probe, level, context, value, frame);		\
})

/**
 * swguard_emit_hit() - take one hit to its counter and its outputs
 * @probe: the probe that fired
 * @level: the level of the probed code, which is __swguard_level() except under a breakpoint
 * @context: see struct swguard_hit, which has a table for each kind
 * @value: see struct swguard_hit
 * @ip: see struct swguard_hit
 * @frame: see struct swguard_hit
 *
 * This is a macro so that a hit evaluates only the arguments that it needs, which must have no side
 * effects. Task level gets its own copy of the inline code, with the counter at a fixed offset.
 *
 * Context: Any level, with preemption off.
 * Return: False if the guard refused the hit.
 */
#define swguard_emit_hit(probe, level, context, value, ip, frame)				\
({												\
	struct swguard_probe *__probe = (probe);						\
	bool __admitted;									\
												\
	if (likely((level) == SWGUARD_TASK)) {							\
		__admitted = swguard_emit_at(__probe, SWGUARD_TASK, context, value, ip, frame);	\
	} else {										\
		barrier();	/* or the compiler would keep the preempt count */		\
		__admitted = swguard_emit_at(__probe, level, context, value, ip, frame);	\
	}											\
	__admitted;										\
})

#endif /* _SWGUARD_EMIT_EMIT_H */
