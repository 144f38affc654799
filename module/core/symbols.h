/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_SYMBOLS_H
#define _SWGUARD_CORE_SYMBOLS_H

#include <linux/kallsyms.h>
#include <linux/module.h>

/**
 * struct swguard_symbol - a named stretch of code
 * @start: its address
 * @size: its length; in vmlinux, the distance to the next symbol
 * @mod: its module, or NULL for vmlinux
 * @is_label: its module's symbol table says that it is not a function
 * @name: its name, without the module's
 */
struct swguard_symbol {
	unsigned long start, size;
	struct module *mod;
	bool is_label;
	char name[KSYM_SYMBOL_LEN];
};

/* A visitor that returns non-zero ends the search, which then returns that value. */
typedef int (*swguard_symbol_visitor)(const struct swguard_symbol *symbol, void *data);

/* What kallsyms says of an address. Leaves mod NULL and is_label false. Needs no lock. */
bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol);

/* The rest need swguard_registry_mutex. They search the module @only, or with NULL, everywhere. */
int swguard_symbols_each(struct module *only, const char *glob, swguard_symbol_visitor visit,
			 void *data);
int swguard_symbols_count(struct module *only, const char *name);
const char *swguard_symbols_find_clone(struct module *only, const char *name);

/* Valid once a search of everywhere has succeeded. */
bool swguard_symbols_in_vmlinux_text(unsigned long addr);

void swguard_symbols_uninit(void);

#endif /* _SWGUARD_CORE_SYMBOLS_H */
