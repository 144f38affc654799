/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_STORM_H
#define _SWGUARD_PERF_STORM_H

#include <linux/irqflags.h>

#include "core/hit.h"
#include "core/probe.h"

/* What an output did about waking its reader. */
enum swguard_wakeup {
	SWGUARD_NO_WAKEUP,
	SWGUARD_OLD_WAKEUP,	/* an earlier output's wakeup was still waiting to be delivered */
	SWGUARD_NEW_WAKEUP,
	SWGUARD_MAYBE_WAKEUP,	/* it went to code that we cannot see into, such as BPF */
};

/* @before and @after say whether a wakeup was pending on either side of the output. */
static __always_inline enum swguard_wakeup swguard_wakeup_of(bool before, bool after, bool opaque)
{
	if (after)
		return before ? SWGUARD_OLD_WAKEUP : SWGUARD_NEW_WAKEUP;
	return opaque ? SWGUARD_MAYBE_WAKEUP : SWGUARD_NO_WAKEUP;
}

/*
 * Whether the delivery of a wakeup can have caused this hit. An interrupt delivers wakeups, and
 * runs at task level only on its way in and out, with interrupts off. On PREEMPT_RT a thread
 * delivers them, so any hit can be part of a loop.
 */
static __always_inline bool swguard_storm_possible(int level, unsigned long irq_flags)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) || level != SWGUARD_TASK ||
	       irqs_disabled_flags(irq_flags);
}

/*
 * If swguard_storm_possible(), call the first of these before each output of the hit and the second
 * after it. The caller holds the guard and has interrupts off.
 */
bool swguard_storm_admit(const struct swguard_hit *hit);
void swguard_storm_account(const struct swguard_hit *hit, enum swguard_wakeup wakeup);

/* Call this before each output that would queue a needless SIGTRAP. Withhold it on true. */
bool swguard_storm_traps_loop(void);

void swguard_storm_init(void);
void swguard_storm_uninit(void);

#endif /* _SWGUARD_PERF_STORM_H */
