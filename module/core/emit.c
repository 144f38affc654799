// SPDX-License-Identifier: GPL-2.0
/*
 * What follows once the shared guard has admitted or refused a hit.
 *
 * An admitted hit has three outputs. The probe's counter has been dealt with in emit.h.
 * The other two are the trace event swguard:swguard_hit, and the perf events that sample
 * or are live. Both run while the hit holds its slot, so a probe on any code that they
 * call is refused, and cannot recurse.
 *
 * This file and emit.h are the only part of core/ that calls into perf/ and fields/.
 */

#include "core/emit.h"
#include "fields/hit_event.h"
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

static __always_inline void
swguard_emit_outputs(struct swguard_probe *probe, const void *context, long value,
		     unsigned long ip, unsigned long frame, int rctx)
{
	struct swguard_hit hit __uninitialized;

	/* With an initialiser the compiler would first clear the whole structure, which is slow. */
	hit.probe = probe;
	hit.level = rctx;
	hit.ip = ip;
	hit.frame = frame;
	hit.context = context;
	hit.value = value;
	hit.record = NULL;

	if (trace_swguard_hit_enabled())
		swguard_hit_event_fire(&hit);
	swguard_perf_event_hit(&hit);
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
