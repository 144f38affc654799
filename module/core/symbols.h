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
 * @is_label: the module's symbol table says that the symbol is code, but not a function
 * @name: the symbol's name, without the name of its module
 */
struct swguard_symbol {
	unsigned long start, size;
	struct module *mod;
	bool is_label;
	char name[KSYM_SYMBOL_LEN];
};

/* A visitor that returns non-zero ends the search, which then returns that value. */
typedef int (*swguard_symbol_visitor)(const struct swguard_symbol *symbol, void *data);

/*
 * Fill in the symbol that kallsyms has for an address, or return false if it has none. This sets
 * mod to NULL and is_label to false, even for an address in a module. It needs no lock.
 */
bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol);

unsigned long swguard_symbol_look_up(const char *name, unsigned int offset);
unsigned long swguard_symbol_find(const char *name);

/*
 * The callers of the functions below hold swguard_registry_mutex. A search covers the module
 * @only, or vmlinux and all modules if @only is NULL.
 */
int swguard_symbols_each(struct module *only, const char *glob, swguard_symbol_visitor visit,
			 void *data);
bool swguard_symbols_module_has(struct module *mod, const char *name);
const char *swguard_symbols_find_clone(struct module *only, const char *name);

/* The answer is always false until a search that covers vmlinux has built the index. */
bool swguard_symbols_in_vmlinux_text(unsigned long addr);

void swguard_symbols_uninit(void);

#endif /* _SWGUARD_CORE_SYMBOLS_H */
