// SPDX-License-Identifier: GPL-2.0
/*
 * What follows once the shared guard has admitted or refused a hit.
 *
 * An admitted hit has three outputs. The probe's counter has been dealt with in emit.h.
 * The other two are the trace event swguard:swguard_hit, and the perf events that sample
 * or are live. Both run while the hit holds its slot, so a probe on any code that they
 * call is refused, and cannot recurse.
 *
 * A probe with fields first runs its filter, and has a fourth output: its own trace event. A
 * typed probe has that output too.
 *
 * This file and emit.h are the only part of core/ that calls into perf/ and fields/.
 */

#include "core/emit.h"
#include "fields/hit_event.h"
#include "fields/typed.h"

static __always_inline void swguard_emit_report(struct swguard __percpu *guard,
						struct swguard_probe *probe, int level)
{
	int rctx = swguard_refusal_begin(guard, probe, level);

	swguard_perf_event_refusal(probe, level, rctx >= 0);
	swguard_refusal_end(rctx);
}

/* Enables preemption, and returns the result of SWGUARD_EMIT_HIT(), so as to be a tail call. */
noinline bool __hit_path swguard_emit_refused(struct swguard_probe *probe)
{
	preempt_enable_notrace();
	swguard_emit_report(&__swguard_shared, probe, __swguard_level());
	return false;
}

/* Report a get that any guard has refused. Returns -1, the result of that get. */
noinline int __hit_path swguard_emit_refused_by(struct swguard __percpu *guard,
						struct swguard_probe *probe)
{
	swguard_emit_report(guard, probe, __swguard_level());
	return -1;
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

/* Run the outputs of a hit that has been counted, enable preemption, and return true. */
noinline bool __hit_path
swguard_emit_finish(struct swguard_probe *probe, const void *context, long value,
		    unsigned long ip, unsigned long frame, int rctx)
{
	struct swguard_hit hit __uninitialized;

	swguard_context_take(rctx, probe);
	swguard_emit_describe(&hit, probe, context, value, ip, frame, rctx);
	swguard_emit_to_outputs(&hit);
	__swguard_put(&__swguard_shared, rctx);
	return true;
}

/* Emit a hit of every probe on a list of site_node. Each goes through the guard in turn. */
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
	bool has_outputs = swguard_emit_count(probe, rctx) && !swguard_emit_try_count(probe, rctx);

	if (swguard_probe_event_is_on(probe)) {
		swguard_context_take(rctx, probe);
		swguard_probe_event_fire(hit);
	}
	if (has_outputs) {
		swguard_context_take(rctx, probe);
		swguard_emit_to_shared_outputs(hit);
	}
}

/*
 * Take a hit of a probe that has fields through any filter that is still to run, and to its
 * outputs. Then enable preemption, and return true. The slot is taken by the first output, or by
 * the first fetch that needs it.
 */
noinline bool __hit_path
swguard_emit_finish_fields(struct swguard_probe *probe, const void *context, long value,
			   unsigned long ip, unsigned long frame, int rctx)
{
	enum swguard_counter verdict = SWGUARD_ADMITTED;
	struct swguard_values values __uninitialized;
	struct swguard_hit hit __uninitialized;

	swguard_emit_describe(&hit, probe, context, value, ip, frame, rctx);
	swguard_values_init(&values);
	hit.values = &values;

	if (probe->fields->filter_fetches)
		verdict = swguard_filter_run(&hit);
	if (verdict == SWGUARD_ADMITTED)
		swguard_emit_passed(probe, &hit, rctx);
	else
		swguard_probe_count(probe, verdict);
	/* If nothing has taken the slot, this only enables preemption. */
	__swguard_put(&__swguard_shared, rctx);
	return true;
}

/*
 * The same for a probe whose fields are all direct. If nothing but tracefs hears of the hit, its
 * fields go straight from the context to the trace buffer, and need no struct swguard_hit.
 */
noinline bool __hit_path
swguard_emit_finish_direct(struct swguard_probe *probe, const void *context, long value,
			   unsigned long ip, unsigned long frame, int rctx)
{
	struct swguard_probe_cpu *cpu = raw_cpu_ptr(probe->cpu);

	if (READ_ONCE(cpu->perf_events) || trace_swguard_hit_enabled() ||
	    swguard_probe_event_is_in_perf(probe))
		return swguard_emit_finish_fields(probe, context, value, ip, frame, rctx);
	local64_inc(&cpu->count[SWGUARD_ADMITTED + rctx]);
	if (swguard_probe_event_is_in_tracefs(probe)) {
		swguard_context_take(rctx, probe);
		swguard_probe_event_fire_direct(probe, context, ip, rctx);
	}
	__swguard_put(&__swguard_shared, rctx);
	return true;
}

void __hit_path swguard_emit_each_with_fields(struct hlist_head *probes, const void *context,
					      long value, unsigned long ip, unsigned long frame)
{
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, probes, site_node)
		SWGUARD_EMIT_WITH_FIELDS(probe, context, value, ip, frame);
}

/*
 * Emit the hit of a breakpoint whose handler runs as an NMI, for probed code of a lower @level. The
 * hit belongs to that level and its slot. But whatever it calls is taken for NMI code, so it has to
 * hold the NMI slot too, or a probe there would not be refused.
 */
void __hit_path swguard_emit_under_breakpoint(struct swguard_probe *probe, struct pt_regs *regs,
					      unsigned long ip, int level)
{
	unsigned long outer = raw_cpu_read(__swguard_shared.holder[SWGUARD_NMI]);
	enum swguard_outcome outcome = probe->fields ? swguard_emit_fields_at(probe, regs, level) :
						       swguard_emit_plain_at(probe, level);

	if (outcome == SWGUARD_WAS_COUNTED)
		return;
	swguard_context_take(SWGUARD_NMI, probe);
	if (outcome == SWGUARD_WAS_REFUSED) {
		swguard_emit_report(&__swguard_shared, probe, level);
	} else {
		preempt_disable_notrace();
		swguard_emit_more(probe, regs, 0, ip, 0, level, probe->fields);
	}
	barrier();	/* keeps the outputs inside the hold */
	raw_cpu_write(__swguard_shared.holder[SWGUARD_NMI], outer);
}

/* Not inlined, so that the hit of a probe without a type needs no room for values. */
static noinline void __hit_path swguard_emit_to_typed_event(struct swguard_hit *hit)
{
	struct swguard_values values __uninitialized;

	hit->values = &values;
	swguard_typed_fetch(hit);
	swguard_probe_event_fire(hit);
}

/* Run the outputs of a created probe's hit that has been counted. The caller holds the slot. */
void __hit_path swguard_emit_output_held(struct swguard_probe *probe, const void *context,
					 long value, unsigned long ip, unsigned long frame,
					 int rctx)
{
	struct swguard_hit hit __uninitialized;

	swguard_emit_describe(&hit, probe, context, value, ip, frame, rctx);
	if (swguard_emit_is_typed(probe))
		swguard_emit_to_typed_event(&hit);
	swguard_emit_to_outputs(&hit);
}

/* SWGUARD_EMIT_HIT() for a probe of which swguard_emit_is_typed() holds. */
bool __hit_path swguard_emit_typed(struct swguard_probe *probe, const void *context, long value,
				   unsigned long ip, unsigned long frame)
{
	int rctx = __swguard_get(&__swguard_shared, swguard_probe_token(probe));

	if (unlikely(rctx < 0)) {
		swguard_emit_refused_by(&__swguard_shared, probe);
		return false;
	}
	swguard_emit_count(probe, rctx);
	swguard_emit_output_held(probe, context, value, ip, frame, rctx);
	__swguard_put(&__swguard_shared, rctx);
	return true;
}

/* Account for a counted hit whose outputs cannot run. Only a live count is still published. */
static __always_inline void swguard_emit_withhold(struct swguard_probe *probe, int level)
{
	int rctx = swguard_get(&swguard_reporting_guard);

	if (swguard_emit_is_typed(probe))
		swguard_probe_count(probe, SWGUARD_UNSAMPLED);
	if (trace_swguard_hit_enabled())
		swguard_probe_count(probe, SWGUARD_UNSAMPLED);
	swguard_perf_event_withhold(probe, level, rctx >= 0);
	swguard_refusal_end(rctx);
}

/*
 * Run the outputs of a get that a module's own guard has admitted, and return @rctx. The outputs
 * need the shared slot, like any others. If that is held, the get is admitted all the same, and
 * its outputs are withheld.
 */
int __hit_path swguard_emit_watched(struct swguard_probe *probe, unsigned long ip,
				    unsigned long frame, int rctx)
{
	if (!swguard_emit_is_typed(probe) && swguard_emit_try_count(probe, rctx))
		return rctx;
	if (__swguard_get(&__swguard_shared, swguard_probe_token(probe)) < 0) {
		swguard_emit_withhold(probe, rctx);
		return rctx;
	}
	swguard_emit_output_held(probe, NULL, 0, ip, frame, rctx);
	__swguard_put(&__swguard_shared, rctx);
	return rctx;
}
