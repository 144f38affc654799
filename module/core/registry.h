/* SPDX-License-Identifier: GPL-2.0 */
/* The set of all probes, and the mutex that serialises every change to it. */
#ifndef _SWGUARD_CORE_REGISTRY_H
#define _SWGUARD_CORE_REGISTRY_H

#include <linux/mutex.h>

#include "core/probe.h"

/*
 * This mutex is held while probes are attached and detached. It is never held across a copy to or
 * from user space, and neither a hit nor any callback of perf's takes it.
 */
extern struct mutex swguard_registry_mutex;

/* The published probes, oldest first. */
extern struct list_head swguard_registry;

#define swguard_for_each_probe(probe)	list_for_each_entry(probe, &swguard_registry, node)

/*
 * The callers of these hold the mutex. A probe's name is added before the probe is published, so
 * that later lines of the same transaction can find it, and is removed last of all.
 */
struct swguard_probe *swguard_registry_find(const char *name, bool removing);
void swguard_registry_add_name(struct swguard_probe *probe);
void swguard_registry_remove_name(struct swguard_probe *probe);
struct swguard_probe *swguard_registry_commit(struct list_head *added, struct list_head *removed);

/* perf's callbacks use these, without the mutex, to count and pin a probe's open events. */
struct swguard_probe *swguard_registry_open_event(u32 id);
struct swguard_probe *swguard_registry_dup_event(struct swguard_probe *probe);
void swguard_registry_close_event(struct swguard_probe *probe);

#endif /* _SWGUARD_CORE_REGISTRY_H */
