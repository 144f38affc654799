// SPDX-License-Identifier: GPL-2.0
/* Finding the functions and symbols that the fields of a line refer to. */

#include <linux/list_sort.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/module_list.h"
#include "sources/call_site.h"
#include "sources/callees.h"
#include "sources/copies.h"
#include "sources/hazard.h"
#include "sources/syntax.h"

static struct swguard_symbol found;	/* working space, under swguard_registry_mutex */

struct swguard_callees_function {
	struct list_head node;
	struct module *mod;
	unsigned long start, size;
	bool is_wanted;
	char name[];
};

/**
 * struct swguard_callees_search - one search for functions
 * @functions: all that have been found
 * @as_ftrace: as for swguard_copies_each()
 * @choose: if not NULL, only those for which it returns 1 are wanted
 * @addr: if not 0, only the one at this address is wanted
 */
struct swguard_callees_search {
	struct list_head functions;
	bool as_ftrace;
	int (*choose)(const struct swguard_symbol *symbol);
	unsigned long addr;
};

static int swguard_callees_collect(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_callees_search *search = data;
	struct swguard_callees_function *function;
	size_t size = strlen(symbol->name) + 1;
	int chosen = search->choose ? search->choose(symbol) : 1;

	if (fatal_signal_pending(current))
		return -EINTR;
	if (chosen < 0)
		return chosen;
	function = kmalloc(struct_size(function, name, size), GFP_KERNEL);
	if (!function)
		return -ENOMEM;
	function->mod = symbol->mod;
	function->start = symbol->start;
	function->size = symbol->size ?: 1;
	function->is_wanted = chosen &&
			      (!search->addr || search->addr - function->start < function->size);
	memcpy(function->name, symbol->name, size);
	list_add(&function->node, &search->functions);
	return 0;
}

#define function_of(n)	list_entry(n, struct swguard_callees_function, node)

static int swguard_callees_order(void *unused, SWGUARD_LIST_SORT_CONST struct list_head *a,
				 SWGUARD_LIST_SORT_CONST struct list_head *b)
{
	if (function_of(a)->mod != function_of(b)->mod)
		return function_of(a)->mod < function_of(b)->mod ? -1 : 1;
	return strcmp(function_of(a)->name, function_of(b)->name);
}

/* Visit the first function of a sorted list and all its namesakes, unless *err, and free them. */
static void swguard_callees_take_name(struct list_head *functions, const char *given,
				      swguard_callee_visitor visit, void *data, int *err)
{
	struct swguard_callee callee = { };
	struct list_head *each;
	unsigned int left;

	list_for_each(each, functions) {
		if (swguard_callees_order(NULL, functions->next, each))
			break;
		callee.copies++;
	}
	for (left = callee.copies; left; left--) {
		struct swguard_callees_function *function = function_of(functions->next);

		callee.name = given ?: function->name;
		callee.other_name = function->name;
		callee.mod = function->mod;
		callee.first = function->start;
		callee.last = function->start + function->size - 1;
		if (!*err && function->is_wanted)
			*err = visit(&callee, data);
		list_del(&function->node);
		kfree(function);
	}
}

static int swguard_callees_search(struct swguard_callees_search *search, const char *glob,
				  struct module *only, swguard_callee_visitor visit, void *data)
{
	const char *given = swguard_syntax_is_glob(glob) ? NULL : glob;
	int err;

	INIT_LIST_HEAD(&search->functions);
	err = swguard_copies_each(only, glob, swguard_callees_collect, search, search->as_ftrace);
	list_sort(NULL, &search->functions, swguard_callees_order);
	while (!list_empty(&search->functions)) {
		swguard_callees_take_name(&search->functions, given, visit, data, &err);
		cond_resched();
	}
	return err;
}

static int swguard_callees_is_traceable(const struct swguard_symbol *symbol)
{
	unsigned long call_site = 1;

	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE) && swguard_call_site_find(symbol, &call_site))
		return -ENOMEM;
	return !!call_site;
}

int swguard_callees_named(const char *glob, struct module *only, bool as_ftrace,
			  swguard_callee_visitor visit, void *data)
{
	struct swguard_callees_search search = {
		.as_ftrace = as_ftrace, .choose = as_ftrace ? swguard_callees_is_traceable : NULL
	};

	return swguard_callees_search(&search, glob, only, visit, data);
}

int swguard_callees_chosen(const char *glob, struct module *only,
			   int (*choose)(const struct swguard_symbol *symbol),
			   swguard_callee_visitor visit, void *data)
{
	struct swguard_callees_search search = { .choose = choose };

	return swguard_callees_search(&search, glob, only, visit, data);
}

int swguard_callees_at(unsigned long addr, swguard_callee_visitor visit, void *data)
{
	struct swguard_callees_search search = { .addr = addr };

	return swguard_symbol_at(addr, &found) ?
	       swguard_callees_search(&search, found.name, NULL, visit, data) : 0;
}

/* We hear of the end of a listed module, but not of the end of its init or of a BPF program. */
static bool swguard_callees_lasts(unsigned long addr)
{
	return swguard_symbol_at(addr, &found) &&
	       (!found.in_module || swguard_module_list_contains(addr));
}

struct swguard_callees_extent {
	unsigned long start, size;
	unsigned int count;
};

static int swguard_callees_note_extent(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_callees_extent *extent = data;

	if (!symbol->mod || within_module_core(symbol->start, symbol->mod))
		*extent = (struct swguard_callees_extent){
			symbol->start, symbol->size, extent->count + 1
		};
	return 0;
}

int swguard_callees_find_function(const char *name, unsigned long *start, unsigned long *size)
{
	struct swguard_callees_extent extent = { };
	int err = 0;

	if (name)
		err = swguard_copies_each(NULL, name, swguard_callees_note_extent, &extent, true);
	else if (swguard_callees_lasts(*start))
		extent = (struct swguard_callees_extent){ found.start, found.size, 1 };
	*start = extent.start;
	*size = extent.size;
	return err ?: extent.count == 1 ? 0 : extent.count ? -ENOTUNIQ : -ENOENT;
}

/* Looking up the name of a function through kprobes can be fatal, so functions are found first. */
int swguard_callees_find_data(const char *name, unsigned long *addr)
{
	unsigned long size;
	int err = swguard_callees_find_function(name, addr, &size);

	if (err != -ENOENT || !IS_ENABLED(CONFIG_KPROBES) || swguard_hazard_by_name(name) ||
	    swguard_symbols_each(NULL, name, swguard_symbols_found, NULL))
		return err;
	*addr = swguard_symbol_find(name);
	return *addr && swguard_callees_lasts(*addr) ? 0 : -ENOENT;
}
