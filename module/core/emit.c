// SPDX-License-Identifier: GPL-2.0
/*
 * What follows once the shared guard has admitted or refused a hit.
 *
 * An admitted hit has three outputs. The probe's counter has been dealt with in emit.h.
 * The other two are the trace event swguard:swguard_hit, and the perf events that sample
 * or are live. Both run while the hit holds its slot, so a probe on any code that they
 * call is refused, and cannot recurse.
 *
 * A probe with fields first runs its filter, also under the guard, and has a fourth output: its
 * own trace event.
 *
 * This file and emit.h are the only part of core/ that calls into perf/ and fields/.
 */

#include "core/emit.h"
#include "fields/filter.h"
#include "fields/hit_event.h"
#include "fields/probe_event.h"
#include "perf/event.h"

/* Returns false, the result of SWGUARD_EMIT_HIT(), so that the call can be a tail call. */
noinline bool __hit_path swguard_emit_refused(struct swguard_probe *probe)
{
	int level = __swguard_level();
	int rctx = swguard_refusal_begin(probe, level);

	swguard_perf_event_refusal(probe, level, rctx >= 0);
	swguard_refusal_end(rctx);
	return false;
}

/* With an initialiser the compiler would first clear the whole structure, which is slow. */
static __always_inline void
swguard_emit_describe(struct swguard_hit *hit, struct swguard_probe *probe, const void *context,
		      long value, unsigned long ip, unsigned long frame, int rctx)
{
	hit->probe = probe;
	hit->level = rctx;
	hit->ip = ip;
	hit->frame = frame;
	hit->context = context;
	hit->value = value;
	hit->record = NULL;
}

static __always_inline void swguard_emit_to_outputs(struct swguard_hit *hit)
{
	if (trace_swguard_hit_enabled())
		swguard_hit_event_fire(hit);
	swguard_perf_event_hit(hit);
}

static __always_inline void
swguard_emit_outputs(struct swguard_probe *probe, const void *context, long value,
		     unsigned long ip, unsigned long frame, int rctx)
{
	struct swguard_hit hit __uninitialized;

	swguard_emit_describe(&hit, probe, context, value, ip, frame, rctx);
	swguard_emit_to_outputs(&hit);
}

/* Run the outputs of a hit that has been counted. The caller keeps the slot. */
void __hit_path swguard_emit_output_held(struct swguard_probe *probe, const void *context,
					 long value, unsigned long ip, unsigned long frame,
					 int rctx)
{
	swguard_emit_outputs(probe, context, value, ip, frame, rctx);
}

/* Not inlined, so that the short way through swguard_emit_and_put() needs no stack frame. */
static noinline bool __hit_path
swguard_emit_output_and_put(struct swguard_probe *probe, const void *context, long value,
			    unsigned long ip, unsigned long frame, int rctx)
{
	swguard_emit_outputs(probe, context, value, ip, frame, rctx);
	__swguard_put(&swguard_shared_guard, rctx);
	return true;
}

/* Run the outputs of a hit that has been counted, put its slot, and return true. */
noinline bool __hit_path
swguard_emit_and_put(struct swguard_probe *probe, const void *context, long value,
		     unsigned long ip, unsigned long frame, int rctx)
{
	if (trace_swguard_hit_enabled() || !swguard_perf_event_try_count(probe, rctx))
		return swguard_emit_output_and_put(probe, context, value, ip, frame, rctx);
	__swguard_put(&swguard_shared_guard, rctx);
	return true;
}

/* Emit a hit of every probe on a list of site_node. Each probe gets and puts the slot in turn. */
void __hit_path swguard_emit_each(struct hlist_head *probes, const void *context, long value,
				  unsigned long ip, unsigned long frame)
{
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, probes, site_node)
		SWGUARD_EMIT_HIT(probe, context, value, ip, frame);
}

/* Not inlined, so that a hit that has no such output does not set up the frame of a sample. */
static noinline void __hit_path swguard_emit_to_shared_outputs(struct swguard_hit *hit)
{
	swguard_emit_to_outputs(hit);
}

static __always_inline void swguard_emit_passed(struct swguard_probe *probe,
						struct swguard_hit *hit, int rctx)
{
	bool has_outputs = swguard_emit_count(probe, rctx);

	if (swguard_probe_event_is_on(probe))
		swguard_probe_event_fire(hit);
	if (has_outputs)
		swguard_emit_to_shared_outputs(hit);
}

/* Take one hit of a probe that has fields through the guard and the filter, to its outputs. */
void __hit_path swguard_emit_with_fields(struct swguard_probe *probe, const void *context,
					 long value, unsigned long ip, unsigned long frame)
{
	int rctx = __swguard_get(&swguard_shared_guard, swguard_probe_token(probe));
	struct swguard_values values __uninitialized;
	struct swguard_hit hit __uninitialized;
	enum swguard_counter verdict;

	if (unlikely(rctx < 0)) {
		swguard_emit_refused(probe);
		return;
	}
	swguard_emit_describe(&hit, probe, context, value, ip, frame, rctx);
	swguard_values_init(&values);
	hit.values = &values;

	verdict = swguard_filter_run(&hit);
	if (verdict == SWGUARD_ADMITTED)
		swguard_emit_passed(probe, &hit, rctx);
	else
		swguard_probe_count(probe, verdict);
	__swguard_put(&swguard_shared_guard, rctx);
}

void __hit_path swguard_emit_each_with_fields(struct hlist_head *probes, const void *context,
					      long value, unsigned long ip, unsigned long frame)
{
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, probes, site_node)
		swguard_emit_with_fields(probe, context, value, ip, frame);
}
