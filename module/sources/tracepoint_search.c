// SPDX-License-Identifier: GPL-2.0
#include "compat/glob.h"
#include "compat/trace_events.h"
#include "core/module_list.h"
#include "sources/syntax.h"
#include "sources/tracepoint_search.h"

struct swguard_tracepoint_walk {
	const char *system, *name;
	bool is_glob;
	swguard_tracepoint_visitor visit;
	void *data;
	struct module *mod;
	int result;
};

static void swguard_tracepoint_step(struct tracepoint *tracepoint, void *data)
{
	struct swguard_tracepoint_walk *walk = data;

	/* Most of the thousands of names differ in their first character. */
	if (!walk->is_glob && *walk->name != *tracepoint->name)
		return;
	if (walk->result || (walk->is_glob ? !swguard_glob_match(walk->name, tracepoint->name) :
					     strcmp(walk->name, tracepoint->name)))
		return;
	/* A struct tracepoint does not name its system, but a trace event that uses it does. */
	if (!*walk->system || !strcmp(walk->system, "*") ||
	    swguard_system_has_tracepoint(walk->system, tracepoint))
		walk->result = walk->visit(tracepoint, walk->mod, walk->data);
}

int swguard_tracepoint_each(struct module *only, const char *system, const char *glob,
			    swguard_tracepoint_visitor visit, void *data)
{
	struct swguard_tracepoint_walk walk = {
		system, glob, swguard_syntax_is_glob(glob), visit, data
	};
	unsigned long __maybe_unused index, i;

	if (!only)
		for_each_kernel_tracepoint(swguard_tracepoint_step, &walk);
#ifdef CONFIG_MODULES
	swguard_for_each_module(index, walk.mod) {
		tracepoint_ptr_t *own = walk.mod->tracepoints_ptrs;

		for (i = 0; (!only || only == walk.mod) && i < walk.mod->num_tracepoints; i++)
			swguard_tracepoint_step(tracepoint_ptr_deref(own + i), &walk);
	}
#endif
	return walk.result;
}

static int swguard_tracepoint_take(struct tracepoint *tracepoint, struct module *mod, void *found)
{
	*(struct tracepoint **)found = tracepoint;
	return 1;
}

struct tracepoint *swguard_tracepoint_find(const char *name)
{
	struct tracepoint *found = NULL;

	swguard_tracepoint_each(NULL, "", name, swguard_tracepoint_take, &found);
	return found;
}

int swguard_tracepoint_register(const char *name, void *callback, void *data)
{
	struct tracepoint *tracepoint = swguard_tracepoint_find(name);

	return tracepoint ? tracepoint_probe_register(tracepoint, callback, data) : -ENOENT;
}

void swguard_tracepoint_unregister(const char *name, void *callback, void *data)
{
	tracepoint_probe_unregister(swguard_tracepoint_find(name), callback, data);
	tracepoint_synchronize_unregister();
}
