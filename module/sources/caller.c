// SPDX-License-Identifier: GPL-2.0
/* Finding a function's caller, when a return hook has put a trampoline in its place. */

#include "compat/kprobes.h"
#include "core/hit.h"
#include "core/symbols.h"
#include "sources/caller.h"

unsigned long swguard_graph_trampoline __read_mostly;

/* Whichever hook came first has the real address. See arch/stack.h for @key. */
unsigned long __hit_path swguard_caller_behind_hooks(unsigned long addr, unsigned long key)
{
	addr = swguard_saved_by_kretprobe(key) ?: addr;
	if (addr != swguard_graph_trampoline)
		return addr;
	return swguard_saved_by_graph_tracer(key) ?: addr;
}

void swguard_caller_init(void)
{
	if (IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER))
		swguard_graph_trampoline = swguard_symbol_find("return_to_handler");
}
