/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_NESTING_H
#define _SWGUARD_PERF_NESTING_H

#include <linux/perf_event.h>

#include "core/hit.h"
#include "core/probe.h"

bool swguard_nesting_in_sample(const struct swguard_hit *hit);
void swguard_nesting_init(void);

/* Whether sampling this hit would overwrite the call chain of a sample that perf is writing. */
static __always_inline bool swguard_nesting_would_corrupt(const struct perf_event_attr *attr,
							  const struct swguard_hit *hit)
{
	return hit->level >= SWGUARD_HARDIRQ && (attr->sample_type & PERF_SAMPLE_CALLCHAIN) &&
	       swguard_nesting_in_sample(hit);
}

#endif /* _SWGUARD_PERF_NESTING_H */
