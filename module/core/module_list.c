// SPDX-License-Identifier: GPL-2.0
/* Our own list of the loaded modules. The kernel exports neither its list nor find_module(). */

#include <linux/string.h>

#include "borrowed/module_kset.h"
#include "core/hit.h"
#include "core/module_list.h"

DEFINE_XARRAY(swguard_module_list);

/* The key is the module's address. Dropping its low bits makes the XArray shallower. */
#define KEY_SHIFT	8

static unsigned long swguard_module_list_key(struct module *mod)
{
#ifdef CONFIG_MODULES
	/* Otherwise two modules could have the same key. */
	BUILD_BUG_ON(sizeof(*mod) < BIT(KEY_SHIFT));
#endif
	return (unsigned long)mod >> KEY_SHIFT;
}

struct module *swguard_module_list_find(const char *name)
{
	unsigned long index;
	struct module *mod;

	swguard_for_each_module(index, mod)
		if (!strcmp(module_name(mod), name))
			return mod;
	return NULL;
}

int swguard_module_list_add(struct module *mod)
{
	unsigned long key = swguard_module_list_key(mod);

	return xa_err(xa_store(&swguard_module_list, key, mod, GFP_KERNEL));
}

void swguard_module_list_remove(struct module *mod)
{
	xa_erase(&swguard_module_list, swguard_module_list_key(mod));
}

bool swguard_module_list_has(struct module *mod)
{
	return xa_load(&swguard_module_list, swguard_module_list_key(mod));
}

/*
 * Whether the address is in any module. The caller may have preemption off in place of holding the
 * mutex, because the kernel waits for an RCU grace period before it frees a module.
 */
bool __hit_path swguard_module_list_contains(unsigned long addr)
{
	unsigned long index;
	struct module *mod;

	swguard_for_each_module(index, mod)
		if (within_module_core(addr, mod))
			return true;
	return false;
}

static bool swguard_module_list_lacks(struct module *mod)
{
	return !swguard_module_list_has(mod);
}

/* List the modules that were loaded before swguard. Our module notifiers are registered already. */
int swguard_module_list_init(void)
{
	struct module *mod;
	int err = 0;

	while (!err && (mod = swguard_module_kset_find(swguard_module_list_lacks)))
		err = swguard_module_list_add(mod);
	return err;
}

void swguard_module_list_uninit(void)
{
	xa_destroy(&swguard_module_list);
}
