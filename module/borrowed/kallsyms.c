// SPDX-License-Identifier: GPL-2.0
/*
 * Symbols by address and by name. kallsyms exports neither lookup.
 *
 * Assumes: sprint_symbol() prints NAME+0xOFFSET/0xSIZE, or only a number for an unknown address.
 *   register_kprobe() fills in kprobe.addr from a name, even if it then refuses the place.
 * If not: no function is found.
 * Test: targets.
 */

#include <linux/kprobes.h>

#include "borrowed/kallsyms.h"

/* This runs once for each function of the kernel, and sscanf() would add a twentieth to that. */
bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol)
{
	unsigned long offset;
	char *plus, *slash, *blank;

	sprint_symbol(symbol->name, addr);
	plus = strchr(symbol->name, '+');
	slash = plus ? strchr(plus, '/') : NULL;
	if (!slash)
		return false;
	blank = strchrnul(slash, ' ');	/* before [MODULE] */
	symbol->in_module = *blank;
	*blank = '\0';
	*slash = '\0';
	*plus = '\0';
	if (kstrtoul(plus + 1, 16, &offset) || kstrtoul(slash + 1, 16, &symbol->size))
		return false;
	symbol->start = addr - offset;
	symbol->mod = NULL;
	symbol->is_label = false;
	return symbol->size;
}

unsigned long swguard_symbol_look_up(const char *name, unsigned int offset)
{
	struct kprobe kprobe = {
		.symbol_name = name, .offset = offset, .flags = KPROBE_FLAG_DISABLED
	};
	int err = register_kprobe(&kprobe);
	unsigned long addr = (unsigned long)kprobe.addr;

	if (!err)
		unregister_kprobe(&kprobe);
	return addr;
}
