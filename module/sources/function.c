// SPDX-License-Identifier: GPL-2.0
/* function:[MODULE:]GLOB, with the guard in place of ftrace's own recursion check. */

#include <linux/ctype.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/emit.h"
#include "control/kind_list.h"
#include "control/parse.h"
#include "sources/traceable.h"

struct swguard_function {
	struct swguard_hook hook;
	struct ftrace_ops ops;
	struct ftrace_hash *empty_filter;	/* see swguard_function_match() */
};

#define function_of(h)	container_of(h, struct swguard_function, hook)
#define ops_of(h)	(&function_of(h)->ops)

static void __hit_path swguard_function_hit(unsigned long ip, unsigned long parent_ip,
					    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct swguard_probe *probe = container_of(ops, struct swguard_function, ops)->hook.probe;

	if (unlikely(!swguard_ftrace_rcu_watching())) {
		/* Listeners rely on RCU. Such code cannot be preempted. */
		swguard_probe_count(probe, SWGUARD_MISSED);
		return;
	}
	/* The registers lie in ftrace's frame, so a call chain starts above that too. */
	swguard_emit_hit(probe, fregs, 0, ip,
			 SWGUARD_FTRACE_HAS_ARGS ? (unsigned long)fregs : swguard_frame());
}

static void __hit_path swguard_function_fill(struct swguard_record *record,
					     const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_ftrace_argument((struct ftrace_regs *)hit->context, i);
}

/* ftrace would take a leading ! for "all but these", and a leading digit for an index. */
static int swguard_function_parse(struct swguard_target *target, char *text, const char **cause)
{
	int err = swguard_parse_module(target, &text, cause);
	const char *c = text;

	if (err)
		return err;
	while (*c && (isalnum(*c) || strchr("_.$*?[]!-", *c)))
		c++;
	if (*c || c == text || text[0] == '!' || isdigit(text[0]))
		return swguard_fail(cause, -EINVAL,
				    "the target is not a function's name, or a glob");
	target->symbol = text;
	if (!*target->module && swguard_parse_is_glob(text))
		target->form = SWGUARD_BY_FTRACE_GLOB;
	return 0;
}

static int swguard_function_set_glob(struct swguard_hook *hook, bool reset)
{
	char glob[SWGUARD_LINE_MAX + 1];	/* ftrace writes to it */
	ssize_t len = strscpy(glob, hook->probe->target.symbol, sizeof(glob));
	int err = ftrace_set_filter(ops_of(hook), glob, len, reset);

	return err == -EINVAL ? -ENOENT : err;
}

static struct ftrace_hash *swguard_function_filter(struct swguard_hook *hook)
{
	return rcu_access_pointer(ops_of(hook)->func_hash->filter_hash);
}

/*
 * If an allocation fails while ftrace_set_filter() matches, it installs what it has
 * so far and reports success. If that is nothing, the filter means every function,
 * and we can tell, as ftrace has a single object for all empty filters. If it is
 * a part we cannot tell, so match again, which adds whatever is missing.
 */
static int swguard_function_match(struct swguard_hook *hook)
{
	int err = swguard_function_set_glob(hook, true);

	if (!err && swguard_function_filter(hook) == function_of(hook)->empty_filter)
		return -ENOMEM;
	return err ?: swguard_function_set_glob(hook, false);
}

static struct swguard_hook *swguard_function_alloc(struct swguard_probe *probe, struct module *mod,
						   bool in_init)
{
	struct swguard_hook *hook = swguard_hook_alloc(probe, mod, in_init);

	if (!hook)
		return NULL;
	ops_of(hook)->func = swguard_function_hit;
	/* kernel.ftrace_enabled=0 would stop the counts in silence. This flag has it refused. */
	ops_of(hook)->flags = SWGUARD_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT;
	return hook;
}

/* Register a hook whose filter has been set, unless err says that it has not. Frees it if not. */
static int swguard_function_register(struct swguard_hook *hook, int err, const char **cause)
{
	err = err ?: register_ftrace_function(ops_of(hook));
	if (!err) {
		swguard_hook_add(hook);
		return 0;
	}
	swguard_ftrace_free_filter(ops_of(hook));
	kfree(hook);
	return swguard_fail(cause, err, swguard_traceable_explain(err));
}

static int swguard_function_attach_glob(struct swguard_probe *probe, const char **cause)
{
	struct swguard_hook *hook = swguard_function_alloc(probe, NULL, false);
	int err;

	if (!hook)
		return -ENOMEM;
	err = ftrace_set_filter(ops_of(hook), NULL, 0, true);
	if (!err) {
		function_of(hook)->empty_filter = swguard_function_filter(hook);
		err = swguard_function_match(hook);
	}
	return swguard_function_register(hook, err, cause);
}

/* Hooks whose filters are being filled: one for vmlinux, and two at most for each module. */
struct swguard_function_search {
	struct swguard_probe *probe;
	struct list_head hooks;
};

/* Code that is freed at one time shares a hook, so that no filter ever holds a dead address. */
static int swguard_function_visit(const struct swguard_symbol *symbol, void *data)
{
	bool in_init = symbol->mod && within_module_init(symbol->start, symbol->mod);
	struct swguard_function_search *search = data;
	int traceable = swguard_traceable(symbol);
	struct swguard_hook *hook;

	if (traceable <= 0)
		return traceable;
	if (fatal_signal_pending(current))
		return -EINTR;
	list_for_each_entry(hook, &search->hooks, node)
		if (hook->mod == symbol->mod && hook->in_init == in_init)
			return swguard_traceable_add(ops_of(hook), symbol);
	hook = swguard_function_alloc(search->probe, symbol->mod, in_init);
	if (!hook)
		return -ENOMEM;
	list_add(&hook->node, &search->hooks);
	return swguard_traceable_add(ops_of(hook), symbol);
}

static int swguard_function_attach_each(struct swguard_probe *probe, struct module *only,
					const char **cause)
{
	struct swguard_function_search search = { probe, LIST_HEAD_INIT(search.hooks) };
	int err = swguard_symbols_each(only, probe->target.symbol, swguard_function_visit, &search);
	struct swguard_hook *hook, *next;

	if (!err && list_empty(&search.hooks))
		return -ENOENT;
	list_for_each_entry_safe(hook, next, &search.hooks, node) {
		list_del(&hook->node);
		err = swguard_function_register(hook, err, cause);
	}
	return err;
}

static int swguard_function_attach(struct swguard_probe *probe, struct module *only,
				   const char **cause)
{
	int err = probe->target.form == SWGUARD_BY_FTRACE_GLOB ?
		  swguard_function_attach_glob(probe, cause) :
		  swguard_function_attach_each(probe, only, cause);

	if (err == -ENOENT)
		*cause = "no function that ftrace can trace matches";
	return err;
}

static void swguard_function_detach(struct list_head *hooks)
{
	struct swguard_hook *hook;

	list_for_each_entry(hook, hooks, node) {
		unregister_ftrace_function(ops_of(hook));
		swguard_ftrace_free_filter(ops_of(hook));
	}
}

const struct swguard_kind swguard_function_kind = {
	.name = "function",
	.record_kind = SWGUARD_KIND_FUNCTION,
	.lockdown = LOCKDOWN_TRACEFS,
	.names_functions = true,
	.hook_size = sizeof(struct swguard_function),
	.detach_max = 1,	/* ftrace has no call for a batch, and waits for each ops */
	.parse = swguard_function_parse,
	.attach = swguard_function_attach,
	.detach = swguard_function_detach,
	.rematch = swguard_function_match,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_fill : NULL,
};
