// SPDX-License-Identifier: GPL-2.0
/* The shared guard, and what follows once it has admitted or refused a hit. */

#include <linux/export.h>

#include "core/emit.h"
#include "perf/event.h"
#include "core/record.h"
#include "core/refusal_log.h"

DEFINE_SWGUARD(swguard_guard);

/* Held while a refusal is reported, which can cause more refusals. */
static DEFINE_SWGUARD(swguard_reporting);

static DEFINE_PER_CPU(struct swguard_probe_cpu, swguard_direct_cpu);

struct swguard_probe swguard_direct = {
	.cpu = &swguard_direct_cpu,
	.name = "[direct]",
	.hooks = LIST_HEAD_INIT(swguard_direct.hooks),
};

/* The holder is below us on this CPU's stack, so preemption is off and it cannot go away. */
noinline bool __hit_path swguard_emit_refused(struct swguard_probe *probe)
{
	int level = __swguard_level();
	int rctx = swguard_get(&swguard_reporting);
	bool may_call_out = rctx >= 0;

	swguard_probe_count(probe, SWGUARD_REFUSED + level);
	swguard_recursion_note(probe, level, raw_cpu_read(swguard_guard.holder[level]),
			       may_call_out);
	swguard_listener_refusal(probe, level, may_call_out);
	if (may_call_out)
		swguard_put(&swguard_reporting, rctx);
	return false;
}

static __always_inline void
swguard_emit_outputs(struct swguard_probe *probe, const void *context, long value,
		     unsigned long ip, unsigned long frame, int rctx)
{
	struct swguard_hit hit __uninitialized;

	/* One by one, as an initialiser would first clear the whole structure. */
	hit.probe = probe;
	hit.level = rctx;
	hit.ip = ip;
	hit.frame = frame;
	hit.context = context;
	hit.value = value;
	hit.record = NULL;
	hit.borrowed = false;

	if (trace_swguard_hit_enabled())
		swguard_trace_fire(&hit);
	swguard_listener_hit(&hit);
	swguard_record_done(&hit);
}

/* These two keep the large stack frame off the paths that do not need it. */
static noinline void __hit_path
swguard_emit_output_held(struct swguard_probe *probe, const void *context, long value,
			 unsigned long ip, unsigned long frame, int rctx)
{
	swguard_emit_outputs(probe, context, value, ip, frame, rctx);
}

static noinline bool __hit_path
swguard_emit_output_and_put(struct swguard_probe *probe, const void *context, long value,
			    unsigned long ip, unsigned long frame, int rctx)
{
	swguard_emit_outputs(probe, context, value, ip, frame, rctx);
	__swguard_put(&swguard_guard, rctx);
	return true;
}

noinline bool __hit_path
swguard_emit_and_put(struct swguard_probe *probe, const void *context, long value,
		     unsigned long ip, unsigned long frame, int rctx)
{
	if (trace_swguard_hit_enabled() || !swguard_listener_quiet_hit(probe, rctx))
		return swguard_emit_output_and_put(probe, context, value, ip, frame, rctx);
	__swguard_put(&swguard_guard, rctx);
	return true;
}

void __hit_path swguard_emit_each(struct hlist_head *probes, const void *context, long value,
				  unsigned long ip, unsigned long frame)
{
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, probes, site_node)
		swguard_emit_hit(probe, context, value, ip, frame);
}

int __hit_path swguard_get_recursion_context(void)
{
	int rctx;

	if (!swguard_record_ready())
		return -1;
	rctx = __swguard_get(&swguard_guard, swguard_caller_token(_RET_IP_));
	if (unlikely(rctx < 0))
		swguard_emit_refused(&swguard_direct);
	return rctx;
}
EXPORT_SYMBOL_GPL(swguard_get_recursion_context);

void __hit_path swguard_put_recursion_context(int rctx)
{
	const char *fault = __swguard_try_put(&swguard_guard, rctx);

	WARN_ONCE(fault, "swguard: put %s, in %pS\n", fault, (void *)_RET_IP_);
}
EXPORT_SYMBOL_GPL(swguard_put_recursion_context);

bool __hit_path swguard_emit(struct swguard_probe *probe, const void *data, size_t size)
{
	return swguard_emit_hit(probe, data, size, _RET_IP_, swguard_frame());
}
EXPORT_SYMBOL_GPL(swguard_emit);

void __hit_path swguard_emit_held(struct swguard_probe *probe, int rctx, const void *data,
				  size_t size)
{
	if (WARN_ONCE(rctx != __swguard_level() || !raw_cpu_read(swguard_guard.holder[rctx]),
		      "swguard: emit without a hold, in %pS\n", (void *)_RET_IP_))
		return;
	if (swguard_emit_count(probe, rctx))
		swguard_emit_output_held(probe, data, size, _RET_IP_, swguard_frame(), rctx);
}
EXPORT_SYMBOL_GPL(swguard_emit_held);
