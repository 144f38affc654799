// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "function": function:[MODULE:]GLOB, a callback on ftrace's call site at the entry of
 * each function that matches. The guard takes the place of ftrace's own recursion check.
 *
 * A glob without MODULE: has one hook, whose filter ftrace matches by name. Any other target is
 * looked up by us and given to ftrace by address, with a hook for vmlinux and for each module.
 */

#include <linux/ctype.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/registers.h"
#include "core/cause.h"
#include "core/emit.h"
#include "core/hook.h"
#include "sources/copies.h"
#include "sources/kinds.h"
#include "sources/livepatch.h"
#include "sources/syntax.h"
#include "sources/traceable.h"

struct swguard_function {
	struct swguard_hook hook;
	struct ftrace_ops ops;
	struct ftrace_hash *empty_filter;	/* see swguard_function_match() */
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_function, hook);

#define function_of(h)	container_of(h, struct swguard_function, hook)
#define ops_of(h)	(&function_of(h)->ops)

/*
 * The outputs rely on RCU, so a hit is dropped where RCU is not watching. Such code cannot be
 * preempted, so the per-CPU counter is safe to use without the guard.
 */
static __always_inline bool swguard_function_drops_hit(struct swguard_probe *probe)
{
	if (likely(swguard_ftrace_rcu_watching()))
		return false;
	swguard_probe_count(probe, SWGUARD_MISSED);
	return true;
}

#define probe_of(o)	(container_of(o, struct swguard_function, ops)->hook.probe)

/* fregs is in the frame of ftrace's trampoline, so a chain that starts above it skips that. */
#define frame_of(fregs)	(SWGUARD_FTRACE_HAS_ARGS ? (unsigned long)(fregs) : swguard_frame())

static void __hit_path swguard_function_hit(unsigned long ip, unsigned long parent_ip,
					    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct swguard_probe *probe = probe_of(ops);

	if (!swguard_function_drops_hit(probe))
		SWGUARD_EMIT_HIT(probe, fregs, 0, ip, frame_of(fregs));
}

static void __hit_path swguard_function_hit_with_fields(unsigned long ip, unsigned long parent_ip,
							struct ftrace_ops *ops,
							struct ftrace_regs *fregs)
{
	struct swguard_probe *probe = probe_of(ops);

	if (!swguard_function_drops_hit(probe))
		SWGUARD_EMIT_WITH_FIELDS(probe, fregs, 0, ip, frame_of(fregs));
}

/* For a hook that can be on both a function and its replacement in a live patch. */
static void __hit_path swguard_function_hit_once(unsigned long ip, unsigned long parent_ip,
						 struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	if (swguard_livepatch_has_replacements() && swguard_ftrace_rcu_watching() &&
	    swguard_livepatch_repeats(ip, parent_ip))
		return;
	if (probe_of(ops)->fields)
		swguard_function_hit_with_fields(ip, parent_ip, ops, fregs);
	else
		swguard_function_hit(ip, parent_ip, ops, fregs);
}

static int swguard_function_argument_offset(const struct swguard_target *target, unsigned int n)
{
	return swguard_ftrace_argument_offset(n);
}

static bool __hit_path swguard_function_argument(const struct swguard_hit *hit, unsigned int n,
						 u64 *value)
{
	*value = swguard_ftrace_argument((struct ftrace_regs *)hit->context, n);
	return true;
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
	int err = swguard_syntax_module(target, &text, cause);
	const char *c = text;

	if (err)
		return err;
	while (*c && (isalnum(*c) || strchr("_.$*?[]!-", *c)))
		c++;
	if (*c || c == text || text[0] == '!' || isdigit(text[0]))
		return swguard_fail(cause, -EINVAL,
				    "the target is not a function's name, or a glob");
	target->symbol = text;
	if (!*target->module && swguard_syntax_is_glob(text))
		target->form = SWGUARD_BY_FTRACE_GLOB;
	return 0;
}

static int swguard_function_set_glob(struct swguard_hook *hook, bool reset)
{
	char glob[SWGUARD_TARGET_MAX + 1];	/* ftrace writes to it */
	ssize_t len = strscpy(glob, hook->probe->target.symbol, sizeof(glob));
	int err = ftrace_set_filter(ops_of(hook), glob, len, reset);

	return err == -EINVAL ? -ENOENT : err;
}

static struct ftrace_hash *swguard_function_filter(struct swguard_hook *hook)
{
	return rcu_access_pointer(ops_of(hook)->func_hash->filter_hash);
}

/*
 * Set the hook's filter from its glob. If an allocation fails while ftrace_set_filter() is
 * matching, that function installs the matches that it has so far, and reports success.
 *
 * If it has none, the empty filter would mean every function. We can detect that, because
 * ftrace uses one object for all empty filters, whose address we saved in empty_filter.
 * We cannot detect a filter that is only short, so we match a second time, without a reset.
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
	if (IS_ENABLED(CONFIG_LIVEPATCH) &&
	    (probe->target.form == SWGUARD_BY_FTRACE_GLOB || swguard_livepatch_may_repeat(hook)))
		ops_of(hook)->func = swguard_function_hit_once;
	else
		ops_of(hook)->func = probe->fields ? swguard_function_hit_with_fields :
						     swguard_function_hit;
	/*
	 * With FTRACE_OPS_FL_PERMANENT, kernel.ftrace_enabled=0 fails, and cannot stop
	 * the counts.
	 */
	ops_of(hook)->flags = SWGUARD_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT;
	return hook;
}

/* Register and add a hook. @err is the result of setting its filter. Any error frees the hook. */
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

/*
 * The hooks whose filters are being filled. Each module can have two: for init code,
 * and the rest.
 */
struct swguard_function_search {
	struct swguard_probe *probe;
	struct list_head hooks;
};

/*
 * Add one function to a filter. Functions share a hook only if the kernel frees them at the same
 * time, so that the hook can be dropped whole, and no filter ever holds a dead address.
 */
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
	int err = swguard_copies_each_as_ftrace(only, probe->target.symbol, swguard_function_visit,
						&search);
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
	.detach_max = 1,	/* ftrace waits for each ops in turn, so a batch saves nothing */
	.parse = swguard_function_parse,
	.attach = swguard_function_attach,
	.detach = swguard_function_detach,
	.rematch = swguard_function_match,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_fill : NULL,
	.nr_args = SWGUARD_FTRACE_HAS_ARGS ? SWGUARD_FUNCTION_ARGS : 0,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.argument_offset = swguard_function_argument_offset,
	.argument = swguard_function_argument,
};
