/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_REGISTRY_H
#define _SWGUARD_CORE_REGISTRY_H

#include <linux/mutex.h>

#include "core/probe.h"

/* Held across attaching and detaching, and never across a user copy. */
extern struct mutex swguard_registry_mutex;

/* The published probes, oldest first. */
extern struct list_head swguard_registry;

#define swguard_for_each_probe(probe)	list_for_each_entry(probe, &swguard_registry, node)

/* With the mutex. Names are known from before a probe is published until after it has left. */
struct swguard_probe *swguard_registry_find(const char *name, bool leaving);
void swguard_registry_name(struct swguard_probe *probe);
void swguard_registry_unname(struct swguard_probe *probe);
struct swguard_probe *swguard_registry_swap(struct list_head *added, struct list_head *removed);

/* For perf events, without the mutex. */
struct swguard_probe *swguard_registry_open(u32 id);
struct swguard_probe *swguard_registry_open_again(struct swguard_probe *probe);
void swguard_registry_close(struct swguard_probe *probe);

#endif /* _SWGUARD_CORE_REGISTRY_H */
