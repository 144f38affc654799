/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The modules that were loaded before swguard. The kernel does not export its list.
 *
 * Assumes: each kobject in /sys/module is a struct module_kobject.
 * If not: loading swguard crashes, or finds no function in those modules.
 * Test: targets.
 */
#ifndef _SWGUARD_BORROWED_MODULE_KSET_H
#define _SWGUARD_BORROWED_MODULE_KSET_H

#include <linux/kobject.h>
#include <linux/module.h>

/*
 * Returns the first module that @wanted() accepts, or NULL. A module that is going is skipped,
 * because its notifiers may have run already. @wanted() must not sleep.
 */
static inline struct module *swguard_module_kset_find(bool (*wanted)(struct module *mod))
{
	struct module *found = NULL;
#if defined(CONFIG_MODULES) && defined(CONFIG_SYSFS)
#ifdef MODULE
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
#else
	struct kset *kset = module_kset;
#endif
	struct module_kobject *each;

	spin_lock(&kset->list_lock);
	list_for_each_entry(each, &kset->list, kobj.entry)
		if (!found && each->mod && module_is_live(each->mod) && wanted(each->mod))
			found = each->mod;
	spin_unlock(&kset->list_lock);
#endif
	return found;
}

#endif /* _SWGUARD_BORROWED_MODULE_KSET_H */
