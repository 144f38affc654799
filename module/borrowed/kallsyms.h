/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_BORROWED_KALLSYMS_H
#define _SWGUARD_BORROWED_KALLSYMS_H

#include <linux/kallsyms.h>
#include <linux/module.h>

struct swguard_symbol {
	unsigned long start;
	unsigned long size;		/* in vmlinux, the distance to the next symbol */
	struct module *mod;		/* NULL for vmlinux */
	bool in_module;			/* set only by swguard_symbol_at(), for BPF's code too */
	bool is_label;			/* a module's symbol that is code, but not a function */
	char name[KSYM_SYMBOL_LEN];	/* without the name of the module */
};

/*
 * Fill in the symbol that kallsyms has for an address, or return false if it has none. This sets
 * mod to NULL and is_label to false, even for an address in a module. It needs no lock.
 */
bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol);

/* Returns the address of NAME+OFFSET, or 0 if there is no such name. */
unsigned long swguard_symbol_look_up(const char *name, unsigned int offset);

#endif /* _SWGUARD_BORROWED_KALLSYMS_H */
