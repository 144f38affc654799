/* SPDX-License-Identifier: GPL-2.0 */
/* The registers that make a sample's address and call chain begin at the probed place. */
#ifndef _SWGUARD_PERF_REGS_H
#define _SWGUARD_PERF_REGS_H

#include <linux/perf_event.h>

#include "arch/stack.h"
#include "compat/kprobes.h"
#include "core/hit.h"
#include "core/probe.h"

/* Whether swguard_hit_regs() will do as they are. */
static __always_inline bool swguard_regs_fit(const struct swguard_hit *hit)
{
	return hit->probe->kind->context_is_regs &&
	       instruction_pointer(swguard_hit_regs(hit)) == hit->ip;
}

/* For a kind without registers. See __makes_regs for how long our frame has to last. */
static __always_inline struct pt_regs *swguard_regs_above(struct pt_regs *regs,
							  const struct swguard_hit *hit)
{
	*regs = (struct pt_regs){ };
	perf_fetch_caller_regs(regs);
	swguard_regs_start_above(regs, hit->frame);
	instruction_pointer_set(regs, hit->ip);
	return regs;
}

/* Make registers that point at the hit: a copy of the kind's, or else those of our own frame. */
static __always_inline struct pt_regs *swguard_regs_make(struct pt_regs *regs,
							 const struct swguard_hit *hit)
{
	if (!hit->probe->kind->context_is_regs)
		return swguard_regs_above(regs, hit);
	swguard_regs_copy(regs, swguard_hit_regs(hit));
	instruction_pointer_set(regs, hit->ip);
	return regs;
}

#endif /* _SWGUARD_PERF_REGS_H */
