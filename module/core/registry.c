// SPDX-License-Identifier: GPL-2.0
/* Finding a probe by name or by id. */

#include <linux/hashtable.h>
#include <linux/spinlock.h>
#include <linux/stringhash.h>

#include "core/registry.h"
#include "core/suite_exports.h"

DEFINE_MUTEX(swguard_registry_mutex);	/* see registry.h */
EXPORT_SYMBOL_FOR_SUITES(swguard_registry_mutex);

LIST_HEAD(swguard_registry);

/*
 * A writer of swguard_registry holds this lock as well as the mutex. Opening a perf event takes
 * only this lock. So either the event finds its probe gone, or the removal finds the event open.
 */
static DEFINE_SPINLOCK(open_lock);

/* One bucket for each probe that there can be. */
static DEFINE_HASHTABLE(names, const_ilog2(SWGUARD_PROBES_MAX));

static u32 swguard_registry_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

/* While a transaction replaces a probe, two probes have its name. @removing picks the old one. */
struct swguard_probe *swguard_registry_find(const char *name, bool removing)
{
	struct swguard_probe *probe;

	lockdep_assert_held(&swguard_registry_mutex);
	hash_for_each_possible(names, probe, name_node, swguard_registry_hash(name))
		if (probe->removing == removing && !strcmp(probe->name, name))
			return probe;
	return NULL;
}

void swguard_registry_add_name(struct swguard_probe *probe)
{
	lockdep_assert_held(&swguard_registry_mutex);
	hash_add(names, &probe->name_node, swguard_registry_hash(probe->name));
}

void swguard_registry_remove_name(struct swguard_probe *probe)
{
	lockdep_assert_held(&swguard_registry_mutex);
	hash_del(&probe->name_node);
}

/*
 * Publish the added probes and withdraw the removed ones in one step, and return NULL. Both lists
 * are linked through batch_node. If a perf event is open on a probe that is to be removed, change
 * nothing and return that probe. An owned probe can always be removed, because its module may be
 * unloading, and its events then keep it in memory.
 */
struct swguard_probe *swguard_registry_commit(struct list_head *added, struct list_head *removed)
{
	struct swguard_probe *probe;

	lockdep_assert_held(&swguard_registry_mutex);
	spin_lock(&open_lock);
	list_for_each_entry(probe, removed, batch_node) {
		if (atomic_read(&probe->nr_events) && !swguard_probe_is_owned(probe)) {
			spin_unlock(&open_lock);
			return probe;
		}
	}
	list_for_each_entry(probe, removed, batch_node)
		list_del(&probe->node);
	list_for_each_entry(probe, added, batch_node)
		list_add_tail(&probe->node, &swguard_registry);
	spin_unlock(&open_lock);
	return NULL;
}

/* Count one more event on a probe that the caller keeps alive, such as a parent event's probe. */
struct swguard_probe *swguard_registry_dup_event(struct swguard_probe *probe)
{
	atomic_inc(&probe->nr_events);
	refcount_inc(&probe->refs);
	return probe;
}

/* Count an event on the published probe with this id. Returns the probe, or NULL. */
struct swguard_probe *swguard_registry_open_event(u32 id)
{
	struct swguard_probe *probe, *found = NULL;

	spin_lock(&open_lock);
	swguard_for_each_probe(probe) {
		if (probe->id == id) {
			found = swguard_registry_dup_event(probe);
			break;
		}
	}
	spin_unlock(&open_lock);
	return found;
}

void swguard_registry_close_event(struct swguard_probe *probe)
{
	atomic_dec(&probe->nr_events);
	swguard_probe_put(probe);
}
