// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "function": function:[MODULE:]GLOB, the entry of each function that matches. The guard
 * takes the place of ftrace's own recursion check. Each function has a hook with a call site,
 * unless the target is one for function_glob.c.
 */

#include <linux/sched/signal.h>

#include "arch/registers.h"
#include "core/cause.h"
#include "sources/call_site.h"
#include "sources/callees.h"
#include "sources/caller.h"
#include "sources/copies.h"
#include "sources/function_glob.h"
#include "sources/kinds.h"
#include "sources/livepatch.h"
#include "sources/syntax.h"

struct swguard_function {
	struct swguard_hook hook;
	struct swguard_call_site site;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_function, hook);

#define is_ftrace_glob(probe)	((probe)->target.form == SWGUARD_BY_FTRACE_GLOB)

static unsigned long __hit_path swguard_function_argument(const struct swguard_hit *hit,
							  unsigned int n)
{
	return swguard_ftrace_argument((struct ftrace_regs *)hit->context, n);
}

static unsigned long __hit_path swguard_function_caller(const struct swguard_hit *hit)
{
	struct ftrace_regs *fregs = (struct ftrace_regs *)hit->context;

	return swguard_caller_behind_hooks(swguard_ftrace_caller(fregs), swguard_ftrace_key(fregs));
}

static unsigned long __hit_path swguard_function_stack(const struct swguard_hit *hit)
{
	return swguard_ftrace_stack((struct ftrace_regs *)hit->context);
}

static unsigned long __hit_path swguard_function_call_frame(const struct swguard_hit *hit)
{
	return swguard_ftrace_key((struct ftrace_regs *)hit->context);
}

static void __hit_path swguard_function_fill(struct swguard_record *record,
					     const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_ftrace_argument((struct ftrace_regs *)hit->context, i);
}

static int swguard_function_parse(struct swguard_target *target, char *text, const char **cause)
{
	int err = swguard_syntax_functions(target, text, cause);

	if (swguard_syntax_is_open_glob(target))
		target->form = SWGUARD_BY_FTRACE_GLOB;
	return err;
}

struct swguard_function_search {
	struct swguard_probe *probe;
	bool found;
};

static int swguard_function_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_function_search *search = data;
	struct swguard_probe *probe = search->probe;
	struct swguard_function *own;
	unsigned long ip;
	int err = swguard_call_site_find(symbol, &ip);

	if (err || !ip)
		return err;
	if (fatal_signal_pending(current))
		return -EINTR;
	search->found = true;
	/* A glob can match two names of one function. */
	list_for_each_entry(own, &probe->hooks, hook.node)
		if (own->site.ip == ip)
			return 0;
	own = swguard_hook_alloc(sizeof(*own), probe, symbol->mod,
				 symbol->mod && within_module_init(ip, symbol->mod));
	if (!own)
		return -ENOMEM;
	own->site = (struct swguard_call_site){ ip, probe, SWGUARD_SITE_FUNCTION };
	if (swguard_livepatch_may_repeat(&own->hook))
		own->site.type = SWGUARD_SITE_REPLACEMENT;
	swguard_call_site_add(&own->site);
	swguard_hook_add(&own->hook);
	return 0;
}

static int swguard_function_attach(struct swguard_probe *probe, struct module *only,
				   const char **cause)
{
	struct swguard_function_search search = { probe };
	int err;

	if (is_ftrace_glob(probe))
		err = swguard_function_glob_attach(probe, cause);
	else
		err = swguard_copies_each(only, probe->target.symbol, swguard_function_visit,
					  &search, true) ?: search.found ? 0 : -ENOENT;
	if (err == -EINTR)
		*cause = "the caller was killed";
	if (err == -ENOENT)
		*cause = "no function that ftrace can trace matches";
	return err;
}

static int swguard_function_each_callee(const struct swguard_target *target, struct module *only,
					swguard_callee_visitor visit, void *data)
{
	return swguard_callees_named(target->symbol, only, true, visit, data);
}

static int swguard_function_start(struct swguard_probe *probe, const char **cause)
{
	return is_ftrace_glob(probe) || list_empty(&probe->hooks) ? 0 :
	       swguard_call_sites_commit(cause);
}

static void swguard_function_drop(struct swguard_hook *hook)
{
	if (!is_ftrace_glob(hook->probe))
		swguard_call_site_remove(&container_of(hook, struct swguard_function, hook)->site);
}

static void swguard_function_detach(struct list_head *hooks)
{
	struct swguard_hook *hook = list_first_entry(hooks, struct swguard_hook, node);

	if (is_ftrace_glob(hook->probe))
		swguard_function_glob_detach(hook);
}

const struct swguard_kind swguard_function_kind = {
	.name = "function",
	.record_kind = SWGUARD_KIND_FUNCTION,
	.lockdown = LOCKDOWN_TRACEFS,
	.names_functions = true,
	.detach_max = 1,	/* ftrace waits for each glob's ops in turn */
	.parse = swguard_function_parse,
	.attach = swguard_function_attach,
	.start = swguard_function_start,
	.drop = swguard_function_drop,
	.detach = swguard_function_detach,
	.rematch = swguard_function_glob_match,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_fill : NULL,
	.each_callee = swguard_function_each_callee,
	.callee = swguard_hit_ip,
	.nr_args = SWGUARD_FTRACE_HAS_ARGS ? SWGUARD_FUNCTION_ARGS : 0,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.argument_offset = swguard_argument_offset,
	.argument_base = SWGUARD_BASE_ARG,
	.argument = swguard_function_argument,
	.function = swguard_hit_ip,
	.caller = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_caller : NULL,
	.stack = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_stack : NULL,
	.call_frame = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_call_frame : NULL,
};
