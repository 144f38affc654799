/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_SYMBOLS_H
#define _SWGUARD_CORE_SYMBOLS_H

#include "borrowed/kallsyms.h"

/* A visitor that returns non-zero ends the search, which then returns that value. */
typedef int (*swguard_symbol_visitor)(const struct swguard_symbol *symbol, void *data);

/* The visitor that ends a search at once, with 1. */
int swguard_symbols_found(const struct swguard_symbol *symbol, void *unused);

unsigned long swguard_symbol_find(const char *name);

/*
 * The callers of the functions below hold swguard_registry_mutex. A search covers the module @only,
 * or vmlinux and all modules if @only is NULL.
 */
int swguard_symbols_each(struct module *only, const char *glob, swguard_symbol_visitor visit,
			 void *data);
bool swguard_symbols_module_has(struct module *mod, const char *name);
const char *swguard_symbols_find_clone(struct module *only, const char *name);

/* The answer is always false until a search that covers vmlinux has built the index. */
bool swguard_symbols_in_vmlinux_text(unsigned long addr);

void swguard_symbols_uninit(void);

#endif /* _SWGUARD_CORE_SYMBOLS_H */
