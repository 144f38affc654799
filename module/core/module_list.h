/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_MODULE_LIST_H
#define _SWGUARD_CORE_MODULE_LIST_H

#include <linux/module.h>
#include <linux/xarray.h>

/*
 * The modules that are loaded. control/module_notifier.c changes the list, always under
 * swguard_registry_mutex, and removes a module before the kernel frees the module's memory. So a
 * holder of the mutex can look inside any listed module without a reference.
 */
extern struct xarray swguard_module_list;

#define swguard_for_each_module(index, mod)	xa_for_each(&swguard_module_list, index, mod)

struct module *swguard_module_list_find(const char *name);
int swguard_module_list_add(struct module *mod);
void swguard_module_list_remove(struct module *mod);
bool swguard_module_list_has(struct module *mod);
bool swguard_module_list_contains(unsigned long addr);

int swguard_module_list_init(void);
void swguard_module_list_uninit(void);

#endif /* _SWGUARD_CORE_MODULE_LIST_H */
