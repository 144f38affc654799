/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_STORM_H
#define _SWGUARD_PERF_STORM_H

#include <linux/irqflags.h>

#include "core/probe.h"

/* What an output did about waking its reader. */
enum swguard_wakeup {
	SWGUARD_NO_WAKEUP,
	SWGUARD_OLD_WAKEUP,	/* one was waiting to be delivered already */
	SWGUARD_NEW_WAKEUP,
	SWGUARD_MAYBE_WAKEUP,	/* it went to code that we cannot see into, such as BPF */
};

/*
 * Whether the hit can be part of the delivery of a wakeup. That is an interrupt,
 * except on PREEMPT_RT, where a thread preempts whichever task is running.
 */
static __always_inline bool swguard_storm_possible(int level, unsigned long irq_flags)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) || level != SWGUARD_TASK ||
	       irqs_disabled_flags(irq_flags);
}

/* For such a hit, before and after each output. Hold the guard, with interrupts off. */
bool swguard_storm_admit(const struct swguard_hit *hit);
void swguard_storm_note(const struct swguard_hit *hit, enum swguard_wakeup wakeup);

void swguard_storm_init(void);
void swguard_storm_uninit(void);

#endif /* _SWGUARD_PERF_STORM_H */
