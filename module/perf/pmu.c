// SPDX-License-Identifier: GPL-2.0
/* The swguard PMU. As a software PMU it gets cgroups, inheritance and hotplug from the core. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "perf/sysfs.h"
#include "compat.h"
#include "perf/event.h"
#include "perf/nesting.h"
#include "perf/pmu.h"
#include "core/registry.h"
#include "perf/storm.h"

#define CONFIG1_LEVELS	GENMASK_ULL(3, 0)
#define CONFIG1_LIVE	BIT_ULL(4)
#define CONFIG1_REFUSED	BIT_ULL(5)

PMU_FORMAT_ATTR(probe, "config:0-31");
PMU_FORMAT_ATTR(level_mask, "config1:0-3");
PMU_FORMAT_ATTR(live, "config1:4");
PMU_FORMAT_ATTR(refused, "config1:5");

static struct attribute *format_attrs[] = {
	&format_attr_probe.attr,
	&format_attr_level_mask.attr,
	&format_attr_live.attr,
	&format_attr_refused.attr,
	NULL
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static const struct attribute_group *attr_groups[] = { &format_group, &swguard_alias_group, NULL };

static __always_inline struct swguard_listener *listener_of(struct perf_event *event)
{
	return container_of(event->pmu_private, struct swguard_listener, sampler);
}

static int swguard_pmu_check(struct perf_event *event, const char **cause)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config > U32_MAX || swguard_attr_has_extra_config(attr) ||
	    (attr->config1 & ~(CONFIG1_LEVELS | CONFIG1_LIVE | CONFIG1_REFUSED)))
		return swguard_fail(cause, -EINVAL, "a config word has bits that no term sets");
	/* exclude_user excludes nothing: every hit is the kernel's, a system call's too. */
	if (attr->exclude_kernel)
		return swguard_fail(cause, -EINVAL, "exclude_kernel (:u) would exclude every hit");
	if ((attr->config1 & CONFIG1_LIVE) && attr->inherit)
		return swguard_fail(cause, -EINVAL, "a live event cannot be inherited");
	if ((attr->config1 & CONFIG1_REFUSED) && is_sampling_event(event))
		return swguard_fail(cause, -EINVAL, "refusals can be counted, but not sampled");
	if (has_branch_stack(event))
		return swguard_fail(cause, -EOPNOTSUPP, "a software event has no branch stack");
	if (is_sampling_event(event) && !SWGUARD_CAN_SAMPLE)
		return swguard_fail(cause, -EOPNOTSUPP, "sampling needs CONFIG_EVENT_TRACING");
	/* A record can hold registers. */
	if ((attr->sample_type & PERF_SAMPLE_RAW) && security_locked_down(LOCKDOWN_PERF))
		return swguard_fail(cause, -EPERM, "lockdown denies raw records");
	return 0;
}

static struct swguard_probe *swguard_pmu_open_probe(struct perf_event *event, const char **cause)
{
	struct swguard_probe *probe;
	int err;

	/* A child has its parent's permission, and its probe even if that was destroyed. */
	if (event->parent)
		return swguard_registry_open_again(listener_of(event->parent)->probe);

	err = swguard_pmu_check(event, cause);
	if (err)
		return ERR_PTR(err);
	if (event->attach_state & PERF_ATTACH_TASK)
		err = swguard_prime_task_context(event->hw.target);
	if (err)
		return ERR_PTR(swguard_fail(cause, err, "perf cannot watch this task"));

	probe = swguard_registry_open(event->attr.config);
	if (!probe)
		return ERR_PTR(swguard_fail(cause, -EINVAL, "no probe has this id"));
	err = swguard_probe_locked_down(probe);
	if (!err)
		return probe;
	swguard_registry_close(probe);
	return ERR_PTR(swguard_fail(cause, err, "lockdown denies this kind of probe"));
}

static void swguard_pmu_free_listener(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct swguard_listener, rcu));
}

static void swguard_pmu_event_destroy(struct perf_event *event)
{
	struct swguard_listener *listener = listener_of(event);

	swguard_registry_close(listener->probe);
	call_rcu(&listener->rcu, swguard_pmu_free_listener);
}

static int swguard_pmu_listen(struct perf_event *event, const char **cause)
{
	struct swguard_probe *probe = swguard_pmu_open_probe(event, cause);
	u64 config1 = event->attr.config1;
	struct swguard_listener *listener;

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener) {
		swguard_registry_close(probe);
		return swguard_fail(cause, -ENOMEM, "out of memory");
	}

	listener->event = event;
	listener->probe = probe;
	listener->live = config1 & CONFIG1_LIVE;
	listener->sampling = is_sampling_event(event);
	listener->counters = FIELD_GET(CONFIG1_LEVELS, config1) ?: FIELD_MAX(CONFIG1_LEVELS);
	listener->counters <<= config1 & CONFIG1_REFUSED ? SWGUARD_REFUSED : SWGUARD_ADMITTED;
	event->pmu_private = &listener->sampler;
	event->destroy = swguard_pmu_event_destroy;
	if (SWGUARD_CAN_SAMPLE && listener->sampling)
		swguard_sampler_init(&listener->sampler, event,
				     event->parent ? event->parent->pmu_private : NULL);
	return 0;
}

/* This runs at fork with perf's locks held, and destroy under mmap_lock: no registry mutex. */
static int swguard_pmu_event_init(struct perf_event *event)
{
	const char *cause;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* With no word in the log, which an ordinary user must not be able to fill. */
	if (!event->parent && !perfmon_capable())
		return -EACCES;
	err = swguard_pmu_listen(event, &cause);
	if (err)
		pr_notice_ratelimited("perf event on probe=%llu refused: %s\n", event->attr.config,
				      cause);
	return err;
}

static int swguard_pmu_add(struct perf_event *event, int flags)
{
	struct swguard_listener *listener = listener_of(event);

	swguard_listener_add(listener);
	if (flags & PERF_EF_START)
		swguard_listener_start(listener);
	swguard_listener_publish(listener);
	return 0;
}

static void swguard_pmu_del(struct perf_event *event, int flags)
{
	swguard_listener_del(listener_of(event));
	swguard_listener_publish(listener_of(event));
}

static void swguard_pmu_start(struct perf_event *event, int flags)
{
	swguard_listener_start(listener_of(event));
}

/*
 * With PERF_EF_UPDATE, perf is changing the period and starts the event again
 * at once. Really stopping for that would lose the hits in between. So would stopping
 * because perf throttles the leader of the event's group.
 */
static void __hit_path swguard_pmu_stop(struct perf_event *event, int flags)
{
	if ((flags & PERF_EF_UPDATE) || swguard_event_is_throttled(event))
		swguard_listener_read(listener_of(event));
	else
		swguard_listener_stop(listener_of(event));
}

static void __hit_path swguard_pmu_read(struct perf_event *event)
{
	swguard_listener_read(listener_of(event));
}

static void swguard_pmu_publish_here(void *info)
{
	struct perf_event *event = info;

	if (READ_ONCE(event->oncpu) != smp_processor_id())
		return;
	swguard_listener_read(listener_of(event));
	swguard_listener_publish(listener_of(event));
}

/* perf has filled in the page, but the count may have moved on since. */
static void swguard_pmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	WRITE_ONCE(listener_of(event)->mapped, true);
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

int swguard_pmu_init(void)
{
	int err;

	if (SWGUARD_CAN_SAMPLE) {
		swguard_nesting_init();
		swguard_storm_init();
	}
	err = perf_pmu_register(&swguard_pmu, KBUILD_MODNAME, -1);
	if (!err)
		swguard_alias_init(swguard_pmu.dev);
	return err;
}

void swguard_pmu_uninit(void)
{
	perf_pmu_unregister(&swguard_pmu);
	if (SWGUARD_CAN_SAMPLE)
		swguard_storm_uninit();
}
