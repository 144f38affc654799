// SPDX-License-Identifier: GPL-2.0
/* Finding a probe by name or by id. */

#include <linux/hashtable.h>
#include <linux/spinlock.h>
#include <linux/stringhash.h>

#include "core/registry.h"

DEFINE_MUTEX(swguard_registry_mutex);	/* see registry.h */
LIST_HEAD(swguard_registry);

/* Also taken to change the list, so that opening an event and removing its probe cannot cross. */
static DEFINE_SPINLOCK(open_lock);

static DEFINE_HASHTABLE(names, 10);

static u32 swguard_registry_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

struct swguard_probe *swguard_registry_find(const char *name, bool leaving)
{
	struct swguard_probe *probe;

	lockdep_assert_held(&swguard_registry_mutex);
	hash_for_each_possible(names, probe, name_node, swguard_registry_hash(name))
		if (probe->leaving == leaving && !strcmp(probe->name, name))
			return probe;
	return NULL;
}

void swguard_registry_name(struct swguard_probe *probe)
{
	lockdep_assert_held(&swguard_registry_mutex);
	hash_add(names, &probe->name_node, swguard_registry_hash(probe->name));
}

void swguard_registry_unname(struct swguard_probe *probe)
{
	lockdep_assert_held(&swguard_registry_mutex);
	hash_del(&probe->name_node);
}

/*
 * Publish one list of probes and withdraw another, both through batch_node, in
 * one step. Or do nothing, and return the probe that an event is open on.
 */
struct swguard_probe *swguard_registry_swap(struct list_head *added, struct list_head *removed)
{
	struct swguard_probe *probe;

	lockdep_assert_held(&swguard_registry_mutex);
	spin_lock(&open_lock);
	list_for_each_entry(probe, removed, batch_node) {
		if (atomic_read(&probe->events) && !swguard_probe_is_created(probe)) {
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

struct swguard_probe *swguard_registry_open_again(struct swguard_probe *probe)
{
	atomic_inc(&probe->events);
	refcount_inc(&probe->refs);
	return probe;
}

struct swguard_probe *swguard_registry_open(u32 id)
{
	struct swguard_probe *probe, *found = NULL;

	spin_lock(&open_lock);
	swguard_for_each_probe(probe) {
		if (probe->id == id) {
			found = swguard_registry_open_again(probe);
			break;
		}
	}
	spin_unlock(&open_lock);
	return found;
}

void swguard_registry_close(struct swguard_probe *probe)
{
	atomic_dec(&probe->events);
	swguard_probe_put(probe);
}
