/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_NESTING_H
#define _SWGUARD_PERF_NESTING_H

#include <linux/perf_event.h>

#include "core/hit.h"
#include "core/probe.h"

bool swguard_nesting_judge(const unsigned long *frames, unsigned int depth, int level);
bool swguard_nesting_in_sample(const struct swguard_hit *hit);

/*
 * Whether a hit outside an interrupt can lie inside a sample. Only BPF has perf write one there
 * without taking perf's recursion context, and perf_event_output() is an RCU reader meanwhile.
 */
static __always_inline bool swguard_nesting_possible(void)
{
	return IS_ENABLED(CONFIG_BPF_EVENTS) &&
	       (!IS_ENABLED(CONFIG_PREEMPT_RCU) || rcu_preempt_depth());
}

/* Whether sampling this hit would overwrite the call chain of a sample that perf is writing. */
static __always_inline bool swguard_nesting_would_corrupt(const struct perf_event_attr *attr,
							  const struct swguard_hit *hit)
{
	return (attr->sample_type & PERF_SAMPLE_CALLCHAIN) &&
	       (__swguard_level() >= SWGUARD_HARDIRQ || swguard_nesting_possible()) &&
	       swguard_nesting_in_sample(hit);
}

#endif /* _SWGUARD_PERF_NESTING_H */
