// SPDX-License-Identifier: GPL-2.0
/*
 * The swguard PMU: perf's callbacks, and the checks on a new event. It uses perf_sw_context, so
 * perf's core takes care of cgroups, inheritance and CPU hotplug.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "borrowed/bpf_busy.h"
#include "borrowed/perf_frames.h"
#include "core/cause.h"
#include "core/registry.h"
#include "core/suite_exports.h"
#include "perf/access.h"
#include "perf/event.h"
#include "perf/pmu.h"
#include "perf/storm.h"
#include "perf/sysfs.h"

#define CONFIG1_LEVELS	GENMASK_ULL(3, 0)
#define CONFIG1_LIVE	BIT_ULL(4)
#define CONFIG1_REFUSED	BIT_ULL(5)
#define CONFIG1_EVERY	BIT_ULL(6)

/* The frequency that the perf tool asks for if it is given neither -c nor -F. */
#define PERF_TOOL_FREQUENCY	4000

/* swguard_pmu_create_event() shifts level_mask into a mask of counters. */
static_assert(GENMASK_ULL(SWGUARD_NR_LEVELS - 1, 0) == CONFIG1_LEVELS);

PMU_FORMAT_ATTR(probe, "config:0-31");
PMU_FORMAT_ATTR(level_mask, "config1:0-3");
PMU_FORMAT_ATTR(live, "config1:4");
PMU_FORMAT_ATTR(refused, "config1:5");
PMU_FORMAT_ATTR(every_hit, "config1:6");

static struct attribute *format_attrs[] = {
	&format_attr_probe.attr,
	&format_attr_level_mask.attr,
	&format_attr_live.attr,
	&format_attr_refused.attr,
	&format_attr_every_hit.attr,
	NULL
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static const struct attribute_group *attr_groups[] = {
	&format_group,
	&swguard_sysfs_events_group,
	NULL
};

static __always_inline struct swguard_perf_event *pevent_of(struct perf_event *event)
{
	return container_of(event->pmu_private, struct swguard_perf_event, sampler);
}

static int swguard_pmu_check(struct perf_event *event, const char **cause)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config > U32_MAX || swguard_attr_has_extra_config(attr) ||
	    (attr->config1 & ~(CONFIG1_LEVELS | CONFIG1_LIVE | CONFIG1_REFUSED | CONFIG1_EVERY)))
		return swguard_fail(cause, -EINVAL, "a config word has bits that no term sets");
	if ((attr->config1 & CONFIG1_LIVE) && attr->inherit)
		return swguard_fail(cause, -EINVAL, "a live event cannot be inherited");
	if ((attr->config1 & CONFIG1_REFUSED) && is_sampling_event(event))
		return swguard_fail(cause, -EINVAL, "refusals can be counted, but not sampled");
	if (has_branch_stack(event))
		return swguard_fail(cause, -EOPNOTSUPP, "a software event has no branch stack");
	if (is_sampling_event(event) && !SWGUARD_CAN_SAMPLE)
		return swguard_fail(cause, -EOPNOTSUPP, "sampling needs CONFIG_EVENT_TRACING");
	return 0;
}

static int swguard_pmu_check_probe(struct perf_event *event, const struct swguard_probe *probe,
				   const char **cause)
{
	u8 kind = probe->kind->record_kind;

	/* As for the kernel's events, a system call counts as the user's and as the kernel's. */
	if (event->attr.exclude_kernel && kind != SWGUARD_KIND_SYSCALL &&
	    kind != SWGUARD_KIND_SYSRET)
		return swguard_fail(cause, -EINVAL, "exclude_kernel (:u) would exclude every hit");
	if (swguard_probe_locked_down(probe))
		return swguard_fail(cause, -EPERM, "lockdown denies this kind of probe");
	return 0;
}

static struct swguard_probe *swguard_pmu_open_probe(struct perf_event *event, const char **cause)
{
	struct swguard_probe *probe;
	int err;

	/*
	 * An inherited event is not checked again, as an error would fail the fork. It takes its
	 * parent's probe, which may be a created probe that has left the registry since.
	 */
	if (event->parent)
		return swguard_registry_dup_event(pevent_of(event->parent)->probe);

	err = swguard_access_check(event, cause) ?: swguard_pmu_check(event, cause);
	if (err)
		return ERR_PTR(err);
	if (event->attach_state & PERF_ATTACH_TASK)
		err = swguard_prime_task_context(event->hw.target);
	if (err)
		return ERR_PTR(swguard_fail(cause, err, "perf cannot watch this task"));

	probe = swguard_registry_open_event(event->attr.config);
	if (!probe)
		return ERR_PTR(swguard_fail(cause, -EINVAL, "no probe has this id"));
	err = swguard_pmu_check_probe(event, probe, cause);
	if (!err)
		return probe;
	swguard_registry_close_event(probe);
	return ERR_PTR(err);
}

static void swguard_pmu_free_event(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct swguard_perf_event, rcu));
}

static void swguard_pmu_event_destroy(struct perf_event *event)
{
	struct swguard_perf_event *pevent = pevent_of(event);

	swguard_registry_close_event(pevent->probe);
	call_rcu(&pevent->rcu, swguard_pmu_free_event);
}

/*
 * Have "perf record" keep every hit by default, as it does for a trace event. events/NAME cannot
 * say period=1, because the tool would then ignore -F. So that file has a term of ours, and with
 * that term the tool's default frequency means a period of 1.
 */
static void swguard_pmu_default_to_every_hit(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!(attr->config1 & CONFIG1_EVERY) || !attr->freq ||
	    attr->sample_freq != PERF_TOOL_FREQUENCY)
		return;
	/* perf has begun the event with hw.sample_period at 1, as it does for any frequency. */
	attr->freq = 0;
	attr->sample_period = 1;
}

static int swguard_pmu_create_event(struct perf_event *event, const char **cause)
{
	struct swguard_probe *probe = swguard_pmu_open_probe(event, cause);
	u64 config1 = event->attr.config1;
	struct swguard_perf_event *pevent;

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	pevent = kzalloc(sizeof(*pevent), GFP_KERNEL);
	if (!pevent) {
		swguard_registry_close_event(probe);
		return swguard_fail(cause, -ENOMEM, "out of memory");
	}

	swguard_pmu_default_to_every_hit(event);
	pevent->event = event;
	pevent->probe = probe;
	pevent->rank.group = event->group_leader->id;
	pevent->rank.own = event->id;
	pevent->live = config1 & CONFIG1_LIVE;
	pevent->sampling = is_sampling_event(event);
	pevent->counter_mask = FIELD_GET(CONFIG1_LEVELS, config1) ?: FIELD_MAX(CONFIG1_LEVELS);
	pevent->counter_mask <<= config1 & CONFIG1_REFUSED ? SWGUARD_REFUSED : SWGUARD_ADMITTED;
	event->pmu_private = &pevent->sampler;
	event->destroy = swguard_pmu_event_destroy;
	if (SWGUARD_CAN_SAMPLE && pevent->sampling)
		swguard_sampler_init(&pevent->sampler, event,
				     event->parent ? event->parent->pmu_private : NULL);
	return 0;
}

/*
 * This also runs at fork, with the parent's ctx->mutex held, and event->destroy can run under
 * mmap_lock. So neither may take swguard_registry_mutex.
 */
static int swguard_pmu_event_init(struct perf_event *event)
{
	const char *cause;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	err = swguard_pmu_create_event(event, &cause);
	/* An ordinary user must not be able to fill the log. */
	if (err && err != -EACCES)
		pr_notice_ratelimited("perf event on probe=%llu refused: %s\n", event->attr.config,
				      cause);
	return err;
}

static int swguard_pmu_add(struct perf_event *event, int flags)
{
	struct swguard_perf_event *pevent = pevent_of(event);

	swguard_perf_event_add(pevent);
	if (flags & PERF_EF_START)
		swguard_perf_event_start(pevent);
	swguard_perf_event_publish(pevent);
	return 0;
}

static void swguard_pmu_del(struct perf_event *event, int flags)
{
	swguard_perf_event_del(pevent_of(event));
	swguard_perf_event_publish(pevent_of(event));
}

/* A sample's perf_adjust_period() can call ->stop() and ->start(), so both are on the hit path. */
static void __hit_path swguard_pmu_start(struct perf_event *event, int flags)
{
	swguard_perf_event_start(pevent_of(event));
}

/*
 * In two cases we only bring the count up to date, and keep counting, because stopping would lose
 * hits. With PERF_EF_UPDATE, perf is changing the period and starts the event again at once. And
 * newer kernels stop every member of a group whose leader they throttle.
 */
static void __hit_path swguard_pmu_stop(struct perf_event *event, int flags)
{
	if ((flags & PERF_EF_UPDATE) || swguard_event_is_throttled(event))
		swguard_perf_event_read(pevent_of(event));
	else
		swguard_perf_event_stop(pevent_of(event));
}

static void __hit_path swguard_pmu_read(struct perf_event *event)
{
	swguard_perf_event_read(pevent_of(event));
}

static void swguard_pmu_publish_here(void *info)
{
	struct perf_event *event = info;

	if (READ_ONCE(event->oncpu) != smp_processor_id())
		return;
	swguard_perf_event_read(pevent_of(event));
	swguard_perf_event_publish(pevent_of(event));
}

/*
 * perf has just filled in the page, but from a count that may be out of date. Only the CPU that the
 * event is scheduled on may write the page, and that can change, so ask every CPU.
 */
static void swguard_pmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	WRITE_ONCE(pevent_of(event)->mapped, true);
	on_each_cpu(swguard_pmu_publish_here, event, true);
}

static struct pmu swguard_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_sw_context,
	.attr_groups	= attr_groups,
	.event_init	= swguard_pmu_event_init,
	.event_mapped	= swguard_pmu_event_mapped,
	.add		= swguard_pmu_add,
	.del		= swguard_pmu_del,
	.start		= swguard_pmu_start,
	.stop		= swguard_pmu_stop,
	.read		= swguard_pmu_read,
};

/* What an event has in attr.type. */
int swguard_pmu_type(void)
{
	return swguard_pmu.type;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_pmu_type);

int swguard_pmu_init(void)
{
	int err = swguard_bpf_busy_init();

	if (err)
		return err;
	format_attr_every_hit.attr.name = SWGUARD_EVERY_HIT_TERM;
	if (SWGUARD_CAN_SAMPLE) {
		swguard_perf_frames_init();
		swguard_storm_init();
	}
	err = perf_pmu_register(&swguard_pmu, KBUILD_MODNAME, -1);
	if (err)
		swguard_bpf_busy_uninit();
	else
		swguard_sysfs_init(swguard_pmu.dev);
	return err;
}

void swguard_pmu_uninit(void)
{
	perf_pmu_unregister(&swguard_pmu);
	if (SWGUARD_CAN_SAMPLE)
		swguard_storm_uninit();
	swguard_bpf_busy_uninit();
}
