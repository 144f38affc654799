// SPDX-License-Identifier: GPL-2.0
/*
 * The trace events of typed or attached probes that have been destroyed.
 *
 * swguard_probe_destroy() cannot fail or wait, because its caller may be unloading. But the kernel
 * removes no trace event that is in use. So such an event stays as an orphan, which nothing fires,
 * and is removed when its last user has disabled it. If the module is loaded again before that, its
 * new probe takes the orphan over, and a recording continues.
 */

#include <linux/slab.h>

#include "borrowed/event_marks.h"
#include "control/orphans.h"
#include "core/cause.h"
#include "core/registry.h"
#include "fields/fields.h"
#include "trace/probe_event.h"

static void swguard_orphans_work(struct work_struct *work);

/* Under swguard_registry_mutex. Each orphan has a reference to its event->probe. */
static LIST_HEAD(orphans);
static DECLARE_DELAYED_WORK(reaper, swguard_orphans_work);

/* Under event_mutex. Remove the orphans that are not in use, and move them to a list. */
static int swguard_orphans_remove_idle(void *removed)
{
	struct swguard_probe_event *event, *next;

	list_for_each_entry_safe(event, next, &orphans, orphan_node) {
		if (swguard_probe_event_is_on(event->probe))
			continue;
		swguard_probe_event_release(event);
		list_move(&event->orphan_node, removed);
	}
	return 0;
}

/* Getting event_mutex takes a little memory. If that fails, the work item tries again. */
static int swguard_orphans_reap(void)
{
	struct swguard_probe_event *event, *next;
	LIST_HEAD(removed);
	int err;

	lockdep_assert_held(&swguard_registry_mutex);
	if (list_empty(&orphans))
		return 0;
	err = swguard_probe_event_run_locked(swguard_orphans_remove_idle, &removed);
	if (err)
		schedule_delayed_work(&reaper, HZ);
	if (!list_empty(&removed))
		swguard_clear_stale_traces();
	list_for_each_entry_safe(event, next, &removed, orphan_node)
		swguard_probe_put(event->probe);
	return err;
}

static void swguard_orphans_work(struct work_struct *work)
{
	mutex_lock(&swguard_registry_mutex);
	swguard_orphans_reap();
	mutex_unlock(&swguard_registry_mutex);
}

/* Remove the trace event of a probe that is being destroyed: now, or once it is unused. */
void swguard_orphans_add(struct swguard_probe *probe)
{
	struct swguard_probe_event *event = probe->event;

	if (!event->added) {
		swguard_probe_event_release(event);
		return;
	}
	refcount_inc(&event->probe->refs);
	list_add(&event->orphan_node, &orphans);
	/* If the event is still in use, disabling it queues the reaper, which removes it. */
	WRITE_ONCE(event->when_off, &reaper);
	swguard_orphans_reap();
}

static struct swguard_probe_event *swguard_orphans_find(const char *name)
{
	struct swguard_probe_event *event;

	list_for_each_entry(event, &orphans, orphan_node)
		if (!strcmp(event->probe->name, name))
			return event;
	return NULL;
}

/*
 * Adopt or remove any orphan that has the name of a new probe's event. After an adoption,
 * probe->event is in tracefs already, and the caller must publish the probe. Returns -EBUSY if the
 * orphan is in use and has other fields.
 */
int swguard_orphans_make_way(struct swguard_probe *probe, const char **cause)
{
	struct swguard_probe_event *orphan = swguard_orphans_find(probe->name);
	int err;

	if (!orphan)
		return 0;
	if (swguard_probe_is_owned(probe) && probe->kind == orphan->probe->kind &&
	    swguard_fields_same_layout(orphan->probe->fields, probe->fields)) {
		list_del(&orphan->orphan_node);
		kfree(probe->event);
		probe->event = orphan;
		probe->event_owner = orphan->probe;
		return 0;
	}
	err = swguard_orphans_reap();
	if (err || !swguard_orphans_find(probe->name))
		return err;
	return swguard_fail(cause, -EBUSY,
			    "a destroyed probe of this name had other fields, and its trace event is still in use");
}

/* An event in use would pin the module, so every orphan can be removed now. */
void swguard_orphans_uninit(void)
{
	mutex_lock(&swguard_registry_mutex);
	while (swguard_orphans_reap() == -ENOMEM)
		schedule_timeout_uninterruptible(1);
	WARN_ON_ONCE(!list_empty(&orphans));
	mutex_unlock(&swguard_registry_mutex);
	cancel_delayed_work_sync(&reaper);
}
