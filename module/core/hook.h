/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_HOOK_H
#define _SWGUARD_CORE_HOOK_H

#include <linux/build_bug.h>
#include <linux/list.h>
#include <linux/slab.h>

#include "core/probe.h"

/**
 * struct swguard_hook - one registration of a probe with the kernel
 * @node: in the probe's list of hooks, and later in the list of hooks that wait to be
 *        detached
 * @probe: the probe, of which the hook holds a reference
 * @mod: the module whose code is hooked, or NULL
 * @in_init: the hooked code is freed when the init of @mod ends
 *
 * A probe has a hook for each copy of its function, and no hook while its module is not
 * loaded. Hooks change only under swguard_registry_mutex.
 */
struct swguard_hook {
	struct list_head node;
	struct swguard_probe *probe;
	struct module *mod;
	bool in_init;
};

/*
 * A kind embeds the hook in a structure of its own. The whole structure is allocated and
 * freed through a pointer to the hook, so the hook has to come first.
 */
#define SWGUARD_ASSERT_HOOK_IS_FIRST(type, member)	static_assert(offsetof(type, member) == 0)

/*
 * Allocate the kind's hook structure, zeroed. The kind registers it with the kernel, and
 * then calls swguard_hook_add() if that worked, or kfree() if it did not.
 */
static inline struct swguard_hook *swguard_hook_alloc(struct swguard_probe *probe,
						      struct module *mod, bool in_init)
{
	struct swguard_hook *hook = kzalloc(probe->kind->hook_size, GFP_KERNEL);

	if (hook)
		*hook = (struct swguard_hook){ .probe = probe, .mod = mod, .in_init = in_init };
	return hook;
}

static inline void swguard_hook_add(struct swguard_hook *hook)
{
	refcount_inc(&hook->probe->refs);
	list_add_tail(&hook->node, &hook->probe->hooks);
}

/* For a hook that was added, and has since been detached. */
static inline void swguard_hook_free(struct swguard_hook *hook)
{
	swguard_probe_put(hook->probe);
	kfree(hook);
}

#endif /* _SWGUARD_CORE_HOOK_H */
