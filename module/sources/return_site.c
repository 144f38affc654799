// SPDX-License-Identifier: GPL-2.0
/*
 * What kretprobe, reentry and "within" share: a kprobe at the entry of each function that a name or
 * a glob means, which hooks the call's return with an instance of call_pools.c.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/signal.h>

#include "core/cause.h"
#include "sources/callees.h"
#include "sources/livepatch.h"
#include "sources/return_site.h"
#include "sources/syntax.h"

/*
 * Enough for the largest file system. The kernel arms each kprobe with a pass over all of ftrace's
 * call sites, and has 64 hash buckets for them, so a careless * would take hours and slow each hit.
 */
#define FUNCTIONS_MAX	8192
#define TOO_MANY	"the glob matches more than " __stringify(FUNCTIONS_MAX) " functions"

#define user_of(k)	(container_of(k, struct swguard_kprobe_site, kprobe)->user)

static int __hit_path swguard_return_site_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	swguard_call_open(user_of(kprobe), regs);
	return 0;
}

static int __hit_path swguard_return_site_call_in_patch(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (swguard_livepatch_repeats_at(kprobe, regs))
		return 0;
	return swguard_return_site_call(kprobe, regs);
}

int swguard_return_site_register(struct swguard_kprobe_site *site, const struct kretprobe *model)
{
	int err;

	site->user = swguard_pool_user_get(site->hook.probe, &site->kprobe, model);
	if (IS_ERR(site->user))
		return PTR_ERR(site->user);
	site->kprobe.pre_handler = swguard_livepatch_may_repeat(&site->hook) ?
				   swguard_return_site_call_in_patch : swguard_return_site_call;
	err = register_kprobe(&site->kprobe);
	if (err)
		swguard_pool_user_put(site->user);
	return err;
}

/* Returns -EINVAL if no return probe may go on the function. */
static int swguard_return_site_judge(const struct swguard_symbol *symbol,
				     struct swguard_kprobe_place *place)
{
	const char *ignored;

	*place = (struct swguard_kprobe_place){ symbol, symbol->name, .on_return = true };
	return swguard_kprobe_site_judge(place, 0, &ignored);
}

static int swguard_return_site_count(const struct swguard_symbol *symbol, void *count)
{
	*(unsigned int *)count += swguard_hazard_is_function(symbol);
	return *(unsigned int *)count > FUNCTIONS_MAX ? -E2BIG : 0;
}

static int swguard_return_site_check_size(const char *glob, struct module *only)
{
	unsigned int count = 0;

	return swguard_symbols_each(only, glob, swguard_return_site_count, &count);
}

/* The state of attaching one glob. The last three members count functions. */
struct swguard_return_search {
	struct swguard_probe *probe;
	swguard_kprobe_register_fn register_site;
	const char **cause;
	unsigned int added, left_out, untraceable;
};

/* A module's symbol table can have two names for one function. */
static bool swguard_return_site_exists(const struct swguard_probe *probe,
				       const struct swguard_symbol *symbol)
{
	const struct swguard_kprobe_site *site;

	list_for_each_entry_reverse(site, &probe->hooks, hook.node) {
		if (!symbol->mod || site->hook.mod != symbol->mod)
			break;
		if (site->followed.start == symbol->start)
			return true;
	}
	return false;
}

static int swguard_return_site_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_return_search *search = data;
	struct swguard_kprobe_place place;
	int err;

	if (!swguard_hazard_is_function(symbol) ||
	    swguard_return_site_exists(search->probe, symbol))
		return 0;
	cond_resched();
	if (fatal_signal_pending(current))
		return swguard_fail(search->cause, -EINTR, "the caller was killed");
	err = swguard_return_site_judge(symbol, &place) ?:
	      swguard_kprobe_site_add(search->probe, &place, symbol->start, search->register_site,
				      search->cause);
	if (err == -EINVAL || err == -EILSEQ) {
		search->left_out++;
		return 0;
	}
	search->added++;
	search->untraceable += !place.traceable && IS_ENABLED(CONFIG_DYNAMIC_FTRACE);
	return err;
}

int swguard_return_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register_fn register_site, const char **cause)
{
	struct swguard_return_search search = { probe, register_site, cause };
	int err;

	if (!swguard_syntax_is_glob(probe->target.symbol))
		return swguard_kprobe_site_attach(probe, only, register_site, cause);
	err = swguard_return_site_check_size(probe->target.symbol, only);
	if (err)
		return swguard_fail(cause, err, TOO_MANY);
	err = swguard_symbols_each(only, probe->target.symbol, swguard_return_site_visit, &search);
	if (err)
		return err;
	if (search.left_out)
		pr_notice("probe %s leaves out %u of %u functions, on which no return probe may go\n",
			  probe->name, search.left_out, search.left_out + search.added);
	if (search.untraceable)
		pr_notice("probe %s: ftrace cannot trace %u of the functions that it arms, and tracefs would refuse those\n",
			  probe->name, search.untraceable);
	if (search.added)
		return 0;
	*cause = search.left_out ? "no return probe may go on any function that matches" :
				   "no function matches";
	return -ENOENT;
}

static int swguard_return_site_wants(const struct swguard_symbol *symbol)
{
	struct swguard_kprobe_place place;
	int err;

	if (!swguard_hazard_is_function(symbol))
		return 0;
	err = swguard_return_site_judge(symbol, &place);
	return err == -EINVAL ? 0 : err ?: 1;
}

int swguard_return_site_each_callee(const struct swguard_target *target, struct module *only,
				    swguard_callee_visitor visit, void *data)
{
	if (!swguard_syntax_is_glob(target->symbol))
		return swguard_kprobe_site_each_callee(target, only, visit, data);
	if (swguard_return_site_check_size(target->symbol, only) == -E2BIG)
		return 0;	/* attaching will fail */
	return swguard_callees_chosen(target->symbol, only, swguard_return_site_wants, visit, data);
}

/* Unregistering the kprobes waits for a grace period, and so for the return handlers too. */
void swguard_return_sites_stop(struct list_head *hooks)
{
	struct swguard_kprobe_site *site;

	list_for_each_entry(site, hooks, hook.node)
		swguard_pool_user_stop(site->user);
	swguard_kprobe_site_detach(hooks);
}

void swguard_return_sites_release(struct list_head *hooks)
{
	struct swguard_kprobe_site *site;

	list_for_each_entry(site, hooks, hook.node)
		swguard_pool_user_put(site->user);
}
