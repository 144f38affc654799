// SPDX-License-Identifier: GPL-2.0
/*
 * A hit that needs its slot. The filter and the outputs run while the slot is held, so a probe on
 * any code that they call is refused, and cannot recurse.
 */

#include "arch/stack.h"
#include "emit/emit.h"
#include "emit/refusal.h"
#include "trace/fire.h"
#include "trace/hit_event.h"

/*
 * x86 runs a breakpoint's handler as an NMI. The hit belongs to the level of the probed code, but
 * whatever it calls counts as NMI code, and is refused only if the hit holds the NMI slot too.
 */
static __always_inline void swguard_emit_swap_nmi_holder(long level, unsigned long old,
							 unsigned long new)
{
	if (!SWGUARD_BREAKPOINT_IS_NMI || likely(!in_nmi()))
		return;
	OPTIMIZER_HIDE_VAR(level);	/* or every hit would compare it */
	if (level != SWGUARD_NMI)
		this_cpu_cmpxchg(__swguard_shared.holder[SWGUARD_NMI], old, new);
}

/* Preemption is off already. Returns false, with nothing to put, after reporting a refusal. */
static __always_inline bool swguard_emit_get(struct swguard_probe *probe, long level)
{
	unsigned long token = swguard_probe_token(probe);

	swguard_emit_swap_nmi_holder(level, 0, token);
	if (unlikely(swguard_context_is_held(level))) {
		swguard_emit_refusal(&__swguard_shared, probe, level);
		swguard_emit_swap_nmi_holder(level, token, 0);
		return false;
	}
	__swguard_take(&__swguard_shared, level, token);
	return true;
}

static __always_inline void swguard_emit_put(struct swguard_probe *probe, long level)
{
	barrier();	/* with the one in __swguard_take(), keeps the outputs inside the hold */
	raw_cpu_write(__swguard_shared.holder[level], 0);
	swguard_emit_swap_nmi_holder(level, swguard_probe_token(probe), 0);
}

static __always_inline void swguard_emit_outputs(struct swguard_probe *probe,
						 struct swguard_hit *hit)
{
	if (probe->event)
		swguard_probe_event_fire(probe, hit);
	if (__swguard_hit_event_is_on())
		swguard_hit_event_fire(hit);
	swguard_perf_event_hit(probe, hit);
}

bool __hit_path swguard_emit_guarded(unsigned long ip, struct swguard_probe *probe, long level,
				     const void *context, long value, unsigned long frame)
{
	struct swguard_hit hit = {
		probe, level, ip, frame, context, value, NULL, READ_ONCE(probe->fields)
	};
	enum swguard_counter verdict;

	if (!swguard_emit_get(probe, hit.level))
		return false;

	verdict = unlikely(probe->filter) ? swguard_filter_run(&hit) : SWGUARD_ADMITTED;
	if (likely(verdict == SWGUARD_ADMITTED)) {
		swguard_probe_count(probe, SWGUARD_ADMITTED + hit.level);
		swguard_emit_outputs(probe, &hit);
	} else {
		swguard_probe_count(probe, verdict);
	}

	swguard_emit_put(probe, hit.level);
	return true;
}

static __always_inline void swguard_emit_end_peek(long level)
{
	pagefault_enable();
	raw_cpu_write(__swguard_shared.holder[level], 0);
}

/*
 * The slot is free. A hit that the shortcut cannot finish has left no trace, and starts afresh. So
 * does one under a breakpoint, which needs two slots.
 */
bool __hit_path swguard_emit_peek(unsigned long ip, struct swguard_probe *probe, long level,
				  const void *context, long value, unsigned long frame)
{
	unsigned int exit;

	if (SWGUARD_BREAKPOINT_IS_NMI && unlikely(in_nmi()))
		return swguard_emit_guarded(ip, probe, level, context, value, frame);
	raw_cpu_write(__swguard_shared.holder[level], swguard_probe_token(probe));
	pagefault_disable(); /* with its barrier, and that of the enable, keeps the reads inside */
	if (likely(swguard_filter_peek(probe, level, context, value, &exit))) {
		swguard_probe_count(probe, SWGUARD_FILTERED);
		swguard_emit_end_peek(level);
		return true;
	}
	swguard_emit_end_peek(level);
	if (exit == SWGUARD_EXIT_FAULT)
		swguard_probe_count(probe, SWGUARD_MISSED);
	else if (exit == SWGUARD_EXIT_PASS && swguard_emit_only_counts(probe, level))
		swguard_probe_count(probe, SWGUARD_ADMITTED + level);
	else
		return swguard_emit_guarded(ip, probe, level, context, value, frame);
	return true;
}

/* A hit outside its scope is filtered even if its slot is held, and so is never refused. */
bool __hit_path swguard_emit_scoped(unsigned long ip, struct swguard_probe *probe, long level,
				    const void *context, long value, unsigned long frame)
{
	const struct swguard_hit hit = { probe, level, ip, frame, context, value };
	enum swguard_counter verdict = swguard_scope_judge(&hit);
	enum swguard_emit_next next = SWGUARD_EMIT_DONE;

	if (verdict != SWGUARD_ADMITTED)
		swguard_probe_count(probe, verdict);
	else if (swguard_context_is_held(level))
		next = SWGUARD_EMIT_GUARDED;
	else
		next = swguard_emit_unheld(probe, level, context, value);
	return next == SWGUARD_EMIT_DONE ||
	       swguard_emit_call(next, ip, probe, level, context, value, frame);
}

static noinline void __hit_path swguard_emit_data(struct swguard_probe *probe, int level,
						  const void *data, size_t size, unsigned long ip,
						  unsigned long frame)
{
	struct swguard_hit hit = { probe, level, ip, frame, data, size, NULL, probe->fields };

	swguard_emit_outputs(probe, &hit);
}

/* Here the get and the put are the calling module's own. A created probe has no filter. */
void __hit_path swguard_emit_held(struct swguard_probe *probe, int rctx, const void *data,
				  size_t size)
{
	if (WARN_ONCE(rctx != __swguard_level() || !swguard_context_is_held(rctx),
		      "swguard: emit without a hold, in %pS\n", (void *)_RET_IP_))
		return;
	swguard_probe_count(probe, SWGUARD_ADMITTED + rctx);
	if (raw_cpu_read(probe->cpu->extra_work) || __swguard_hit_event_is_on())
		swguard_emit_data(probe, rctx, data, size, _RET_IP_, swguard_frame());
}
EXPORT_SYMBOL_GPL(swguard_emit_held);
