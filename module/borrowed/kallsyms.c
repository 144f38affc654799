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

bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol)
{
	unsigned long offset;
	char *plus;

	sprint_symbol(symbol->name, addr);
	plus = strchr(symbol->name, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &symbol->size) != 2)
		return false;
	*plus = '\0';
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
