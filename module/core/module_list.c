// SPDX-License-Identifier: GPL-2.0
/* Our own list of the loaded modules. The kernel exports neither its list nor find_module(). */

#include <linux/kobject.h>
#include <linux/string.h>

#include "core/module_list.h"

DEFINE_XARRAY(swguard_loaded);

/* Every struct module is longer than 256 bytes, so dropping those bits only packs the keys. */
static unsigned long swguard_loaded_key(struct module *mod)
{
	return (unsigned long)mod >> 8;
}

struct module *swguard_loaded_find(const char *name)
{
	unsigned long index;
	struct module *mod;

	swguard_for_each_module(index, mod)
		if (!strcmp(module_name(mod), name))
			return mod;
	return NULL;
}

int swguard_loaded_add(struct module *mod)
{
	return xa_err(xa_store(&swguard_loaded, swguard_loaded_key(mod), mod, GFP_KERNEL));
}

void swguard_loaded_remove(struct module *mod)
{
	xa_erase(&swguard_loaded, swguard_loaded_key(mod));
}

bool swguard_loaded_has(struct module *mod)
{
	return xa_load(&swguard_loaded, swguard_loaded_key(mod));
}

/* The caller may disable preemption in place of holding the mutex: a module is freed after RCU. */
bool swguard_loaded_contains(unsigned long addr)
{
	unsigned long index;
	struct module *mod;

	swguard_for_each_module(index, mod)
		if (within_module_core(addr, mod))
			return true;
	return false;
}

#if defined(CONFIG_MODULES) && defined(CONFIG_SYSFS)

/* The first module in /sys/module that the set lacks. */
static struct module *swguard_loaded_next_unknown(struct kset *kset)
{
	struct module *mod, *found = NULL;
	struct kobject *kobj;

	spin_lock(&kset->list_lock);
	list_for_each_entry(kobj, &kset->list, entry) {
		mod = container_of(kobj, struct module_kobject, kobj)->mod;
		/* Skip MODULE_STATE_GOING: its notifiers may have run before we registered ours. */
		if (mod && mod->state != MODULE_STATE_GOING && !swguard_loaded_has(mod)) {
			found = mod;
			break;
		}
	}
	spin_unlock(&kset->list_lock);
	return found;
}

/* Find the modules that came before us. The caller has registered the module notifiers. */
int swguard_loaded_init(void)
{
#ifdef MODULE
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
#else
	struct kset *kset = module_kset;
#endif
	struct module *mod;
	int err = 0;

	while (!err && (mod = swguard_loaded_next_unknown(kset)))
		err = swguard_loaded_add(mod);
	return err;
}

#else

int swguard_loaded_init(void)
{
	return 0;
}

#endif

void swguard_loaded_uninit(void)
{
	xa_destroy(&swguard_loaded);
}
