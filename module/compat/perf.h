/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in perf. */
#ifndef _SWGUARD_COMPAT_PERF_H
#define _SWGUARD_COMPAT_PERF_H

#include <linux/perf_event.h>

#include "features.h"

#ifdef CONFIG_PERF_EVENTS

static inline bool swguard_attr_has_extra_config(const struct perf_event_attr *attr)
{
	u64 extra = attr->config2;

#ifdef HAVE_PERF_CONFIG3
	extra |= attr->config3;
#endif
#ifdef HAVE_PERF_CONFIG4
	extra |= attr->config4;
#endif
	return extra;
}

static __always_inline bool swguard_event_has_bpf(const struct perf_event *event)
{
#ifdef CONFIG_BPF_SYSCALL
	return READ_ONCE(event->prog);
#else
	return false;
#endif
}

/* Whether a sample sends SIGTRAP, whether one is queued now, and whether an irq_work sends it. */
#if defined(HAVE_PERF_PENDING_SIGTRAP)
#define swguard_event_has_trap(event)		((event)->attr.sigtrap)
#define swguard_event_trap_is_queued(event)	READ_ONCE((event)->pending_sigtrap)
#define SWGUARD_TRAP_IS_IRQ_WORK		1
#elif defined(HAVE_PERF_PENDING_WORK)
#define swguard_event_has_trap(event)		((event)->attr.sigtrap)
#define swguard_event_trap_is_queued(event)	READ_ONCE((event)->pending_work)
#define SWGUARD_TRAP_IS_IRQ_WORK		0
#else
#define swguard_event_has_trap(...)		false
#define swguard_event_trap_is_queued(...)	false
#define SWGUARD_TRAP_IS_IRQ_WORK		0
#endif

/* Whether we know how to fill in the struct perf_sample_data for an overflow handler. */
#ifdef HAVE_PERF_SAMPLE_FLAGS
#define SWGUARD_CAN_CALL_HANDLER	1
#define swguard_event_has_aux(event)	((event)->aux_event)
#else
#define SWGUARD_CAN_CALL_HANDLER	0
#define swguard_event_has_aux(...)	true
#endif

static __always_inline void swguard_sample_save_raw(struct perf_sample_data *data,
						    struct perf_event *event,
						    struct perf_raw_record *raw)
{
#if defined(HAVE_PERF_SAVE_RAW_FOR_EVENT)
	perf_sample_save_raw_data(data, event, raw);
#elif defined(HAVE_PERF_SAVE_RAW)
	perf_sample_save_raw_data(data, raw);
#elif defined(HAVE_PERF_SAMPLE_FLAGS)
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
}

/* Whether perf_tp_event() would drop a sample, because perf is changing this CPU's events. */
static __always_inline bool swguard_pmu_is_disabled(struct pmu *pmu)
{
#ifdef HAVE_PERF_DIRECT
	/* Some kernels have the __percpu on the wrong level of this pointer. */
	void * __percpu *contexts = (void * __percpu __force *)pmu->cpu_pmu_context;
	struct perf_cpu_pmu_context *context = raw_cpu_read(*contexts);

	return READ_ONCE(context->pmu_disable_count);
#else
	return false;
#endif
}

/* Whether every plain sample skips perf_tp_event(). That needs the check above. */
#ifdef HAVE_PERF_DIRECT
#define SWGUARD_SAMPLES_DIRECTLY	1
#else
#define SWGUARD_SAMPLES_DIRECTLY	0
#endif

/*
 * When newer kernels throttle a group's leader, they stop every member of the group. They first set
 * each member's hw.interrupts to MAX_INTERRUPTS, which is private to kernel/events/core.c.
 */
static __always_inline bool swguard_event_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/*
 * In older kernels, a task's perf context keeps a pointer to the PMU whose event created the
 * context. If that were our PMU, the task would oops on exit after swguard has unloaded. So we
 * first open and close an event of the built-in software PMU, which creates the context.
 */
static inline int swguard_prime_task_context(struct task_struct *task)
{
#ifdef HAVE_PERF_CONTEXT_PMU
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);

	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	perf_event_release_kernel(dummy);
#endif
	return 0;
}

#endif /* CONFIG_PERF_EVENTS */

#endif /* _SWGUARD_COMPAT_PERF_H */
