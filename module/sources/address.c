// SPDX-License-Identifier: GPL-2.0
/* From a target to an address, and from an address to a target that still holds after a reboot. */

#include <linux/sizes.h>

#include "core/module_list.h"
#include "core/symbols.h"
#include "sources/address.h"
#include "sources/copies.h"

static struct swguard_symbol symbol;	/* working space, under swguard_registry_mutex */

/* Returns the address of _text or _stext, or 0. */
static unsigned long swguard_address_of_vmlinux(const char *name)
{
	unsigned long base;

	/* Find the whole symbol, because a lookup can end past a landing pad. */
	if (swguard_symbol_at(swguard_symbol_look_up(name, 0), &symbol))
		return symbol.start;
	/*
	 * On arm64, _text lies before the range in which kallsyms resolves addresses. Ask for an
	 * address that is well inside the kernel's code instead, and take the distance off again.
	 */
	base = swguard_symbol_look_up(name, SZ_1M);
	return base ? base - SZ_1M : 0;
}

static int swguard_address_note_lowest(const struct swguard_symbol *function, void *data)
{
	unsigned long *lowest = data;

	if (within_module_core(function->start, function->mod) &&
	    (!*lowest || function->start < *lowest))
		*lowest = function->start;
	return 0;
}

/* A module has no symbol _text. In its place we take the first function that stays in memory. */
static unsigned long swguard_address_of_module(struct module *mod)
{
	unsigned long lowest = 0;

	if (mod)
		swguard_symbols_each(mod, "*", swguard_address_note_lowest, &lowest);
	return lowest;
}

/* Returns 0 if the target counts from a place that is not there. */
unsigned long swguard_address_of(const struct swguard_target *target)
{
	unsigned long base;

	if (!*target->symbol)
		return target->number;
	if (*target->module)
		base = swguard_address_of_module(swguard_module_list_find(target->module));
	else
		base = swguard_address_of_vmlinux(target->symbol);
	return base ? base + target->number : 0;
}

struct swguard_address_search {
	unsigned long start;
	struct module *mod;
};

static int swguard_address_find_module(const struct swguard_symbol *function, void *data)
{
	struct swguard_address_search *search = data;

	search->mod = function->mod;
	return function->start == search->start;
}

/*
 * Write [MODULE:]SYMBOL[+OFFSET] for an address if the name is unique, and else [MODULE:]_text+N. A
 * kretprobe's target can have no offset from its symbol. Returns -ENOENT if no function is there.
 */
int swguard_address_describe(char text[SWGUARD_TARGET_MAX + 1], unsigned long addr, bool on_return)
{
	struct swguard_address_search search;
	unsigned long offset, base;
	int found, len = 0;

	if (!swguard_symbol_at(addr, &symbol))
		return -ENOENT;
	search.start = symbol.start;
	offset = addr - symbol.start;
	found = swguard_symbols_each(NULL, symbol.name, swguard_address_find_module, &search);
	found = found > 0 ? swguard_copies_count(search.mod, symbol.name) : found;
	if (found <= 0)
		return found ?: -ENOENT;

	if (search.mod)
		len = sprintf(text, "%s:", module_name(search.mod));
	if (found == 1 && !(on_return && offset) &&
	    snprintf(text + len, SWGUARD_TARGET_MAX + 1 - len, offset ? "%s+0x%lx" : "%s",
		     symbol.name, offset) <= SWGUARD_TARGET_MAX - len)
		return 0;
	base = search.mod ? swguard_address_of_module(search.mod) :
			    swguard_address_of_vmlinux("_text");
	if (!base || addr - base > INT_MAX)
		return -ENOENT;
	sprintf(text + len, "_text+%lu", addr - base);
	return 0;
}
