// SPDX-License-Identifier: GPL-2.0
/*
 * Finding every function of a name, with one in vmlinux for which it is only a second name. The
 * index of core/symbols.c has the first name of each address, but kprobes can look up any name.
 */

#include "sources/copies.h"
#include "sources/hazard.h"
#include "sources/syntax.h"

struct swguard_copies_search {
	swguard_symbol_visitor visit;
	void *data;
	bool may_look_up;
	bool as_ftrace;
};

static int swguard_copies_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_copies_search *search = data;

	/* Looking a name up can register a kprobe on whatever has that name. */
	if (search->may_look_up && swguard_hazard_ends_its_mapping(symbol))
		search->may_look_up = false;
	if (search->as_ftrace && !symbol->mod)
		search->may_look_up = false;
	return search->visit(symbol, search->data);
}

int swguard_copies_each(struct module *only, const char *name, swguard_symbol_visitor visit,
			void *data, bool as_ftrace)
{
	struct swguard_copies_search search = {
		.visit = visit, .data = data, .as_ftrace = as_ftrace,
		.may_look_up = !only && !swguard_syntax_is_glob(name) &&
			       !swguard_hazard_by_name(name),
	};
	int err = swguard_symbols_each(only, name, swguard_copies_visit, &search);
	static struct swguard_symbol other;	/* under swguard_registry_mutex */

	if (err || !search.may_look_up || !swguard_symbol_at(swguard_symbol_find(name), &other) ||
	    !swguard_symbols_in_vmlinux_text(other.start) || !strcmp(other.name, name))
		return err;
	return visit(&other, data);
}

static int swguard_copies_count_one(const struct swguard_symbol *symbol, void *count)
{
	++*(int *)count;
	return 0;
}

int swguard_copies_count(struct module *only, const char *name)
{
	int count = 0;

	return swguard_copies_each(only, name, swguard_copies_count_one, &count, false) ?: count;
}
