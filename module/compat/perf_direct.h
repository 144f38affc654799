/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf/direct.h needs of perf's state. Older kernels keep perf's recursion contexts where no
 * module can put one, and there every sample goes through perf_tp_event().
 */
#ifndef _SWGUARD_COMPAT_PERF_DIRECT_H
#define _SWGUARD_COMPAT_PERF_DIRECT_H

#include "compat.h"

#ifdef HAVE_PERF_DIRECT

#define SWGUARD_CAN_SAMPLE_DIRECTLY	1

#define swguard_sample_save_raw(data, event, raw)	perf_sample_save_raw_data(data, event, raw)
#define swguard_event_has_trap_or_aux(event)	((event)->attr.sigtrap || (event)->aux_event)

/* perf disables a PMU on a CPU while it changes that CPU's lists of events. */
static __always_inline bool swguard_pmu_is_disabled(struct pmu *pmu)
{
	/* Some kernels have the __percpu on the wrong level of this pointer. */
	void * __percpu *contexts = (void * __percpu __force *)pmu->cpu_pmu_context;
	struct perf_cpu_pmu_context *context = raw_cpu_read(*contexts);

	return READ_ONCE(context->pmu_disable_count);
}

static __always_inline void swguard_perf_put_recursion_context(int rctx)
{
	barrier();	/* keeps the sample inside the context */
	current->perf_recursion[rctx]--;
}

#else

#define SWGUARD_CAN_SAMPLE_DIRECTLY	0

#define swguard_sample_save_raw(data, event, raw)	((void)(raw))
#define swguard_event_has_trap_or_aux(event)		true
#define swguard_pmu_is_disabled(pmu)			true
#define swguard_perf_put_recursion_context(rctx)	do { } while (0)

#endif

#endif /* _SWGUARD_COMPAT_PERF_DIRECT_H */
