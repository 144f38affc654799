// SPDX-License-Identifier: GPL-2.0
/*
 * Counting a call of a live-patched function once.
 *
 * Such a call enters the old function, from whose ftrace call site it jumps to the new one. If both
 * have one name, a probe on that name is hit in each. Leaving the new function out would lose the
 * calls that the patch's own code makes, which go straight there. So the new function counts those
 * calls alone.
 */

#include <linux/rculist.h>

#include "arch/text.h"
#include "compat/ftrace.h"
#include "core/hit.h"
#include "core/module_list.h"
#include "core/symbols.h"
#include "sources/livepatch.h"

struct swguard_replacement {
	struct list_head node;
	unsigned long start;
	struct module *mod;
	struct rcu_head rcu;
};

LIST_HEAD(swguard_replacements);

/* No replacement has ever started outside these bounds. */
static unsigned long lowest = ULONG_MAX, highest;

/* Whether the entry at @ip is that of a replacement, which was reached through the old function. */
bool __hit_path swguard_livepatch_repeats(unsigned long ip, unsigned long caller)
{
	struct swguard_replacement *function;
	bool repeats = false;

	if (ip < READ_ONCE(lowest) || ip >= READ_ONCE(highest) + SWGUARD_ENTRY_SIZE ||
	    !swguard_ftrace_rcu_watching())
		return false;
	preempt_disable_notrace();
	list_for_each_entry_rcu(function, &swguard_replacements, node, true)
		if (ip - function->start < SWGUARD_ENTRY_SIZE)
			repeats = !within_module(caller, function->mod);
	preempt_enable_notrace();
	return repeats;
}

static int swguard_livepatch_is_original(const struct swguard_symbol *symbol, void *unused)
{
	return !symbol->mod || !swguard_is_livepatch(symbol->mod);
}

static int swguard_livepatch_visit(const struct swguard_symbol *symbol, void *unused)
{
	struct swguard_replacement *function;
	int found;

	/* All modules share the names of their init and exit functions. */
	if (within_module_init(symbol->start, symbol->mod) ||
	    !strcmp(symbol->name, "cleanup_module"))
		return 0;
	list_for_each_entry(function, &swguard_replacements, node)
		if (function->start == symbol->start)
			return 0;
	found = symbol->is_label ? 0 :
		swguard_symbols_each(NULL, symbol->name, swguard_livepatch_is_original, NULL);
	if (found <= 0)
		return found;

	function = kmalloc(sizeof(*function), GFP_KERNEL);
	if (!function)
		return -ENOMEM;
	function->start = symbol->start;
	function->mod = symbol->mod;
	WRITE_ONCE(lowest, min(lowest, symbol->start));
	WRITE_ONCE(highest, max(highest, symbol->start));
	list_add_rcu(&function->node, &swguard_replacements);
	return 0;
}

/* Look for new replacements. A module has been loaded, which may be a patch or be patched. */
int swguard_livepatch_look(void)
{
	unsigned long index;
	struct module *mod;
	int err = 0;

	swguard_for_each_module(index, mod)
		if (!err && swguard_is_livepatch(mod))
			err = swguard_symbols_each(mod, "*", swguard_livepatch_visit, NULL);
	return err;
}

void swguard_livepatch_forget(struct module *mod)
{
	struct swguard_replacement *function, *next;

	list_for_each_entry_safe(function, next, &swguard_replacements, node) {
		if (mod && function->mod != mod)
			continue;
		list_del_rcu(&function->node);
		kfree_rcu(function, rcu);
	}
}
