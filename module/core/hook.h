/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_HOOK_H
#define _SWGUARD_CORE_HOOK_H

#include <linux/build_bug.h>
#include <linux/list.h>
#include <linux/slab.h>
#include <linux/bit_spinlock.h>	/* which needs those before it */

#include "core/probe.h"

/*
 * One registration of a probe with the kernel. A probe has a hook for each copy of its function,
 * and none while its module is not loaded. Hooks change only under swguard_registry_mutex.
 */
struct swguard_hook {
	struct list_head node;		/* in the probe's list, and then in that of dropped hooks */
	struct swguard_probe *probe;	/* holds a reference */
	struct module *mod;		/* whose code is hooked, or NULL */
	bool in_init;			/* that code is freed when the module's init ends */
	bool uses_kprobe;		/* stops counting if kprobes are disabled in debugfs */
};

/* A kind embeds the hook in a structure of its own, which is freed through the hook's address. */
#define SWGUARD_ASSERT_HOOK_IS_FIRST(type, member)	static_assert(offsetof(type, member) == 0)

/* Allocate the kind's structure, zeroed. It is freed by kfree() until swguard_hook_add(). */
static inline void *swguard_hook_alloc(size_t size, struct swguard_probe *probe, struct module *mod,
				       bool in_init)
{
	struct swguard_hook *hook = kzalloc(size, GFP_KERNEL);

	if (hook)
		*hook = (struct swguard_hook){ .probe = probe, .mod = mod, .in_init = in_init };
	return hook;
}

static inline void swguard_hook_add(struct swguard_hook *hook)
{
	refcount_inc(&hook->probe->refs);
	bit_spin_lock(0, &hook->probe->hooks_lock);
	list_add_tail(&hook->node, &hook->probe->hooks);
	bit_spin_unlock(0, &hook->probe->hooks_lock);
}

/* For a hook that was added, and has since been detached. */
static inline void swguard_hook_free(struct swguard_hook *hook)
{
	swguard_probe_put(hook->probe);
	kfree(hook);
}

#endif /* _SWGUARD_CORE_HOOK_H */
