/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of the kinds that follow a call to its return. See return_site.c. */
#ifndef _SWGUARD_SOURCES_RETURN_SITE_H
#define _SWGUARD_SOURCES_RETURN_SITE_H

#include "sources/call_pools.h"
#include "sources/kprobe_site.h"

/* For a kind's swguard_kprobe_register_fn. @model is as for swguard_pool_user_get(). */
int swguard_return_site_register(struct swguard_kprobe_site *site, const struct kretprobe *model);

int swguard_return_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register_fn register_site, const char **cause);
int swguard_return_site_each_callee(const struct swguard_target *target, struct module *only,
				    swguard_callee_visitor visit, void *data);

/* Detaching has two steps. After the first no hook is hit, but open calls still return to us. */
void swguard_return_sites_stop(struct list_head *hooks);
void swguard_return_sites_release(struct list_head *hooks);

/* The hook that has taken this instance. It is valid in an entry handler, and in a hit. */
static __always_inline struct swguard_kprobe_site *
swguard_return_site_of(const struct swguard_instance *instance)
{
	return container_of(instance->user->entry, struct swguard_kprobe_site, kprobe);
}

#endif /* _SWGUARD_SOURCES_RETURN_SITE_H */
