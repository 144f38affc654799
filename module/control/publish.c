// SPDX-License-Identifier: GPL-2.0
/*
 * The step at which a transaction takes effect: its probes and their trace events become visible,
 * and the removed ones are withdrawn.
 *
 * If any of those probes has a trace event, the whole step runs under the tracing core's
 * event_mutex. So an event cannot be enabled after we have found it unused.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "borrowed/event_marks.h"
#include "control/orphans.h"
#include "control/publish.h"
#include "core/cause.h"
#include "core/registry.h"
#include "trace/probe_event.h"

#define NO_EVENT	"its trace event cannot be added"
#define EVENT_IS_ON	"its trace event is enabled, has a trigger, or is open in perf"

static int swguard_publish_probes(struct swguard_change *change)
{
	change->failed_probe = swguard_registry_commit(&change->added, &change->removed);
	if (change->failed_probe)
		return swguard_fail(&change->cause, -EBUSY, "a perf event is using this probe");
	return 0;
}

/*
 * Whether a probe has a trace event that is to be added or removed together with it. A published
 * owned probe leaves its event to orphans.c, and a new one may have been given its event by that.
 */
static bool swguard_publish_has_event(const struct swguard_probe *probe)
{
	return probe->event && !probe->event_owner &&
	       !(probe->removing && swguard_probe_is_owned(probe));
}

/* Returns the first probe on the list that has such an event, added or not as asked; or NULL. */
static struct swguard_probe *swguard_publish_first_with_event(struct list_head *probes, bool added)
{
	struct swguard_probe *probe;

	list_for_each_entry(probe, probes, batch_node)
		if (swguard_publish_has_event(probe) && probe->event->added == added)
			return probe;
	return NULL;
}

/* Whether the event of a new probe has the name of an event that is about to be removed. */
static bool swguard_publish_event_must_wait(const struct swguard_probe *probe)
{
	const struct swguard_probe *old = swguard_registry_find(probe->name, true);

	return probe->event && old && old->event;
}

static int swguard_publish_try(struct swguard_change *change)
{
	struct swguard_probe *probe;
	int err;

	list_for_each_entry(probe, &change->removed, batch_node) {
		change->failed_probe = probe;
		if (swguard_publish_has_event(probe) && swguard_probe_event_is_on(probe))
			return swguard_fail(&change->cause, -EBUSY, EVENT_IS_ON);
	}
	list_for_each_entry(probe, &change->added, batch_node) {
		change->failed_probe = probe;
		if (!swguard_publish_has_event(probe))
			continue;
		err = swguard_probe_event_reserve(probe->event, probe->fields);
		if (!err && !swguard_publish_event_must_wait(probe))
			err = swguard_probe_event_add(probe->event);
		if (err)
			return swguard_fail(&change->cause, err, NO_EVENT);
	}
	return swguard_publish_probes(change);
}

/* Under event_mutex, if any event is to be added to tracefs or removed from it. */
static int swguard_publish_with_events(void *data)
{
	struct swguard_change *change = data;
	int err = swguard_publish_try(change);
	struct swguard_probe *probe;

	list_for_each_entry(probe, err ? &change->added : &change->removed, batch_node)
		if (swguard_publish_has_event(probe))
			swguard_probe_event_release(probe->event);
	return err;
}

static bool swguard_publish_event_is_unfinished(const struct swguard_probe *probe)
{
	return swguard_publish_has_event(probe) &&
	       (!probe->event->added ||
		swguard_event_lacks_directory(KBUILD_MODNAME, probe->event->name));
}

/* Under event_mutex. An event that has no directory can still be enabled, through set_event. */
static int swguard_publish_event_anew(void *data)
{
	struct swguard_probe *probe = data;

	if (swguard_probe_event_is_on(probe))
		return -EBUSY;
	swguard_probe_event_remove(probe->event);
	return swguard_probe_event_add(probe->event);
}

/*
 * Add an event that had to wait for its name, or that the kernel has left without a directory,
 * which cannot be seen under event_mutex.
 */
static int swguard_publish_finish_event(struct swguard_probe *probe)
{
	if (!swguard_publish_event_is_unfinished(probe))
		return 0;
	return swguard_probe_event_run_locked(swguard_publish_event_anew, probe) ?:
	       swguard_publish_event_is_unfinished(probe) ? -ENOMEM : 0;
}

static void swguard_publish_finish_later(struct work_struct *work)
{
	struct swguard_probe *probe;

	mutex_lock(&swguard_registry_mutex);
	swguard_for_each_probe(probe)
		if (SWGUARD_CAN_ADD_EVENTS && swguard_publish_finish_event(probe))
			schedule_delayed_work(to_delayed_work(work), HZ);
	mutex_unlock(&swguard_registry_mutex);
}

static DECLARE_DELAYED_WORK(finisher, swguard_publish_finish_later);

/*
 * The transaction has taken effect and cannot fail any more. So if memory is short, wait for it,
 * and if the task is killed meanwhile, leave the rest to a worker.
 */
static void swguard_publish_late_events(struct swguard_change *change)
{
	struct swguard_probe *probe;
	int err;

	list_for_each_entry(probe, &change->added, batch_node) {
		while ((err = swguard_publish_finish_event(probe)) == -ENOMEM &&
		       !fatal_signal_pending(current))
			schedule_timeout_killable(1);
		if (!err)
			continue;
		pr_notice("probe %s counts, and gets its trace event later (error %d)\n",
			  probe->name, err);
		schedule_delayed_work(&finisher, HZ);
	}
}

static int swguard_publish_probes_and_events(struct swguard_change *change)
{
	struct swguard_probe *added = swguard_publish_first_with_event(&change->added, false);
	struct swguard_probe *removed = swguard_publish_first_with_event(&change->removed, true);
	int err;

	if (!added && !removed)
		return swguard_publish_with_events(change);

	change->failed_probe = added ?: removed;
	change->cause = "the kernel's list of trace events cannot be changed now";
	err = swguard_probe_event_run_locked(swguard_publish_with_events, change);
	if (err)
		return err;
	if (removed)
		swguard_clear_stale_traces();
	swguard_publish_late_events(change);
	return 0;
}

/*
 * Make a change whose added probes have been attached take effect, whole or not at all. Returns
 * -EBUSY if a removed probe, or the name of a new trace event, is in use.
 */
int swguard_publish(struct swguard_change *change)
{
	struct swguard_probe *probe;
	int err;

	if (!SWGUARD_CAN_ADD_EVENTS)
		return swguard_publish_probes(change);

	/* An owned probe is alone in its change, which cannot fail once it has taken an orphan. */
	list_for_each_entry(probe, &change->added, batch_node) {
		change->failed_probe = probe;
		err = probe->event ? swguard_orphans_make_way(probe, &change->cause) : 0;
		if (err)
			return err;
	}
	err = swguard_publish_probes_and_events(change);
	if (err)
		return err;
	list_for_each_entry(probe, &change->removed, batch_node)
		if (probe->event && swguard_probe_is_owned(probe))
			swguard_orphans_add(probe);
	return 0;
}

struct swguard_publish_swap {
	struct swguard_probe *probe;
	const struct swguard_fields *fields;
	struct swguard_probe_event *spare; /* the event that the probe does not have, or NULL */
};

/* Under event_mutex. */
static int swguard_publish_swap_events(void *data)
{
	struct swguard_publish_swap *own = data;

	if (swguard_probe_event_is_on(own->probe))
		return -EBUSY;
	if (own->spare && swguard_probe_event_reserve(own->spare, own->fields))
		return -ENOMEM;
	swap(own->probe->event, own->spare);
	swguard_probe_event_release(own->spare);
	return 0;
}

/* Give a published probe, which has no hooks, the trace event for other fields. */
int swguard_publish_new_event(struct swguard_probe *probe, const struct swguard_fields *fields)
{
	struct swguard_publish_swap own = { probe, fields };
	int err;

	if (!SWGUARD_CAN_ADD_EVENTS || !probe->event)
		return 0;
	if (probe->event_owner)
		return -EBUSY;
	if (fields->nr_fields) {
		own.spare = swguard_probe_event_alloc(probe, fields);
		if (!own.spare)
			return -ENOMEM;
	}
	err = swguard_probe_event_run_locked(swguard_publish_swap_events, &own);
	if (!err)
		swguard_clear_stale_traces();
	if (!err && swguard_publish_finish_event(probe))
		schedule_delayed_work(&finisher, HZ);
	synchronize_rcu();	/* as for the event of a probe that is removed */
	kfree(own.spare);
	return err;
}

/* No probe is left. */
void swguard_publish_uninit(void)
{
	if (!SWGUARD_CAN_ADD_EVENTS)
		return;
	cancel_delayed_work_sync(&finisher);
	swguard_orphans_uninit();
	swguard_printers_uninit();
}
