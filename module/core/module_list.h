/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_MODULE_LIST_H
#define _SWGUARD_CORE_MODULE_LIST_H

#include <linux/module.h>
#include <linux/xarray.h>

/*
 * The modules that are loaded. The set changes only under swguard_registry_mutex,
 * and a module leaves it before the kernel frees any part of it, so a holder of
 * the mutex needs no reference to look inside one.
 */
extern struct xarray swguard_loaded;

#define swguard_for_each_module(index, mod)	xa_for_each(&swguard_loaded, index, mod)

struct module *swguard_loaded_find(const char *name);
int swguard_loaded_add(struct module *mod);
void swguard_loaded_remove(struct module *mod);
bool swguard_loaded_has(struct module *mod);
bool swguard_loaded_contains(unsigned long addr);

int swguard_loaded_init(void);
void swguard_loaded_uninit(void);

#endif /* _SWGUARD_CORE_MODULE_LIST_H */
