/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from a source through the guard. A hit that is only counted stays in
 * the inline part, and all else is a tail call, so a handler needs no stack frame.
 */
#ifndef _SWGUARD_EMIT_H
#define _SWGUARD_EMIT_H

#include <linux/rculist.h>

#include "compat.h"
#include "probe.h"
#include "trace.h"

DECLARE_SWGUARD(swguard_guard);

/* The probe that refused calls of swguard_get_recursion_context() count against. */
extern struct swguard_probe swguard_direct;

bool swguard_emit_refused(struct swguard_probe *probe);
bool swguard_emit_and_put(struct swguard_probe *probe, const void *context, long value,
			  unsigned long ip, unsigned long frame, int rctx);
void swguard_emit_each(struct hlist_head *probes, const void *context, long value,
		       unsigned long ip, unsigned long frame);

/* Count an admitted hit, and say whether anybody wants more than that. */
static __always_inline bool swguard_emit_count(struct swguard_probe *probe, int rctx)
{
	struct swguard_probe_cpu *cpu = raw_cpu_ptr(probe->cpu);

	local64_inc(&cpu->count[SWGUARD_ADMITTED + rctx]);
	return unlikely(READ_ONCE(cpu->listeners)) || trace_swguard_hit_enabled();
}

/*
 * Evaluates to false if the hit was refused. A macro, so that the arguments
 * after the first are worked out only for a listener: see struct swguard_hit.
 */
#define swguard_emit_hit(hit_probe, context, value, ip, frame)				\
({											\
	struct swguard_probe *__probe = (hit_probe);					\
	int __rctx = __swguard_get(&swguard_guard, (unsigned long)__probe);		\
											\
	unlikely(__rctx < 0) ? swguard_emit_refused(__probe) :				\
	swguard_emit_count(__probe, __rctx) ?						\
		swguard_emit_and_put(__probe, context, value, ip, frame, __rctx) :	\
		(__swguard_put(&swguard_guard, __rctx), true);				\
})

/* A site's list is read under its tracepoint's protection, which is not always plain RCU. */
static __always_inline struct hlist_node *swguard_site_first(struct hlist_head *probes)
{
	return rcu_dereference_raw(hlist_first_rcu(probes));
}

static __always_inline bool swguard_site_is_last(struct hlist_node *node)
{
	return likely(!rcu_access_pointer(hlist_next_rcu(node)));
}

#define swguard_site_probe(node)	hlist_entry(node, struct swguard_probe, site_node)

#endif /* _SWGUARD_EMIT_H */
