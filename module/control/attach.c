// SPDX-License-Identifier: GPL-2.0
/*
 * Giving a probe of any kind its hooks, and taking them away.
 *
 * Which modules a probe may hook is settled when the probe is added:
 *  - MODULE: in the target confines it to the module of that name;
 *  - a function that vmlinux has is also hooked in every module that has a copy;
 *  - a glob is matched in every module;
 *  - a target that only modules had stays with modules of those names, its home
 *    modules, so that it never moves to an unrelated module that has the same symbol.
 *    A live patch and the module that it patches are not unrelated.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "control/attach.h"
#include "control/rebind.h"
#include "core/cause.h"
#include "core/hook.h"
#include "core/module_list.h"
#include "core/registry.h"
#include "core/symbols.h"
#include "sources/call_site.h"
#include "sources/livepatch.h"
#include "sources/syntax.h"

LIST_HEAD(swguard_attached);

/* Hooks that wait to be detached. Under swguard_registry_mutex. */
static LIST_HEAD(dropped);

static bool swguard_attach_is_home_module(const struct swguard_probe *probe, struct module *mod)
{
	char entry[MODULE_NAME_LEN + 2];

	scnprintf(entry, sizeof(entry), ",%s,", module_name(mod));
	return probe->home_modules && strstr(probe->home_modules, entry);
}

/*
 * If none of a new probe's hooks is in vmlinux, record the names of the modules that they are in.
 */
static int swguard_attach_set_home_modules(struct swguard_probe *probe)
{
	struct swguard_hook *hook;
	char *homes;

	if (swguard_syntax_is_open_glob(&probe->target))
		return 0;
	list_for_each_entry(hook, &probe->hooks, node)
		if (!hook->mod)
			return 0;
	list_for_each_entry(hook, &probe->hooks, node) {
		if (swguard_attach_is_home_module(probe, hook->mod))
			continue;
		homes = kasprintf(GFP_KERNEL, "%s%s,", probe->home_modules ?: ",",
				  module_name(hook->mod));
		if (!homes)
			return -ENOMEM;
		kfree(probe->home_modules);
		probe->home_modules = homes;
	}
	return 0;
}

static int swguard_attach_in(struct swguard_probe *probe, struct module *only, const char **cause)
{
	const char *clone = NULL;
	int err = probe->kind->attach(probe, only, cause);

	if (err == -ENOMEM)
		*cause = "out of memory";
	if (err == -ENOENT && probe->kind->names_functions &&
	    probe->target.form == SWGUARD_BY_NAME && !swguard_syntax_is_glob(probe->target.symbol))
		clone = swguard_symbols_find_clone(only, probe->target.symbol);
	if (clone)
		*cause = swguard_cause("%s; the compiler has made %s of it", *cause, clone);
	return err;
}

static int swguard_attach_alone(struct swguard_probe *probe, const char **cause)
{
	struct module *mod;
	int err;

	if (swguard_probe_is_created(probe))
		return 0;
	err = swguard_probe_locked_down(probe);
	if (err)
		return swguard_fail(cause, err, "the kernel is locked down");
	if (!*probe->target.module)
		return swguard_attach_in(probe, NULL, cause) ?:
		       swguard_attach_set_home_modules(probe);
	mod = swguard_module_list_find(probe->target.module);
	return mod ? swguard_attach_in(probe, mod, cause) : 0;
}

static int swguard_attach_start_alone(struct swguard_probe *probe, const char **cause)
{
	int err = probe->kind->start ? probe->kind->start(probe, cause) : 0;

	return err == -ENOMEM ? swguard_fail(cause, err, "out of memory") : err;
}

/* Take one step for the scope of the first probe that has it, and then for the probe. */
static int swguard_attach_both(struct swguard_probe *probe, const char **cause,
			       int (*step)(struct swguard_probe *probe, const char **cause))
{
	int err = probe->leads_scope ? step(probe->scope, cause) : 0;

	if (err)
		*cause = swguard_cause("%s: %s", probe->scope->name, *cause);
	return err ?: step(probe, cause);
}

/* Attach a new probe. Even after an error, the caller has to call swguard_attach_end(). */
int swguard_attach(struct swguard_probe *probe, const char **cause)
{
	list_add_tail(&probe->attached_node, &swguard_attached);
	probe->leads_scope = probe->scope && !probe->scope->nr_scoped++;
	if (probe->leads_scope)
		list_add_tail(&probe->scope->attached_node, &swguard_attached);
	return swguard_attach_both(probe, cause, swguard_attach_alone);
}

/* Finish swguard_attach(), once that has been called for each new probe of the transaction. */
int swguard_attach_start(struct swguard_probe *probe, const char **cause)
{
	return swguard_attach_both(probe, cause, swguard_attach_start_alone);
}

/* Drop the hooks of a probe that is going. It need not have been attached. */
void swguard_attach_end(struct swguard_probe *probe)
{
	if (list_empty(&probe->attached_node))
		return;
	list_del(&probe->attached_node);
	swguard_attach_drop_all(probe);
	if (probe->scope && !--probe->scope->nr_scoped)
		swguard_attach_end(probe->scope);
}

bool swguard_attach_is_waiting(const struct swguard_probe *probe)
{
	return *probe->target.module && !swguard_module_list_find(probe->target.module);
}

/* Whether the probe expects its target in this module, so that not finding it there is an error. */
static bool swguard_attach_belongs_in(const struct swguard_probe *probe, struct module *mod)
{
	if (*probe->target.module)
		return !strcmp(probe->target.module, module_name(mod));
	return swguard_attach_is_home_module(probe, mod);
}

static bool swguard_attach_involves_patch(const struct swguard_probe *probe, struct module *mod)
{
	const struct swguard_hook *hook;

	list_for_each_entry(hook, &probe->hooks, node)
		if (hook->mod && swguard_is_livepatch(hook->mod))
			return true;
	return swguard_is_livepatch(mod);
}

static void swguard_attach_give_up(struct swguard_probe *probe, struct module *mod,
				   const char *cause)
{
	swguard_attach_drop_in(probe, mod, false);
	probe->why_unhooked = "off: it could not be attached to its module, and the log says why";
	pr_err("probe %s does not count in module %s: %s\n", probe->name, module_name(mod), cause);
}

static void swguard_attach_switch_off(struct swguard_probe *probe, struct module *mod,
				      const char *cause)
{
	probe->why_unhooked = "off: its fields could not follow a module, and the log says why";
	pr_err("probe %s is off, as its fields cannot follow module %s: %s\n", probe->name,
	       module_name(mod), cause);
	swguard_attach_drop_all(probe);
	swguard_attach_flush(false);
}

/* Attach an existing probe in a module that is being loaded, if the rules above say so. */
static void swguard_attach_to_new_module(struct swguard_probe *probe, struct module *mod)
{
	bool belongs = swguard_attach_belongs_in(probe, mod);
	const char *cause = "the kernel is locked down";
	int err;

	if (swguard_probe_is_created(probe) ||
	    (probe->target.form == SWGUARD_BY_ADDRESS && !*probe->target.module))
		return;
	if (!belongs && (*probe->target.module || !probe->kind->names_functions))
		return;
	if (!belongs && probe->home_modules && !swguard_attach_involves_patch(probe, mod)) {
		if (swguard_symbols_module_has(mod, probe->target.symbol))
			pr_notice("probe %s stays with its own module, and does not count %s:%s\n",
				  probe->name, module_name(mod), probe->target.symbol);
		return;
	}
	/* swguard_notifier_rematch_globs() has already extended a glob that has a hook. */
	if (probe->target.form == SWGUARD_BY_FTRACE_GLOB && !list_empty(&probe->hooks)) {
		if (swguard_rebind_for_callees(probe, mod, &cause))
			swguard_attach_switch_off(probe, mod, cause);
		return;
	}

	err = swguard_probe_locked_down(probe) ?: swguard_rebind_for_callees(probe, mod, &cause) ?:
	      swguard_attach_in(probe, mod, &cause);
	if (err && (err != -ENOENT || belongs))
		swguard_attach_give_up(probe, mod, cause);
}

/* A module has come or gone, and with it perhaps a symbol that the fields of a probe name. */
void swguard_attach_renew_symbols(struct module *mod)
{
	struct swguard_probe *probe;
	const char *cause;

	swguard_for_each_probe(probe)
		if (!list_empty(&probe->hooks) && swguard_rebind_for_symbols(probe, mod, &cause))
			swguard_attach_switch_off(probe, mod, cause);
}

/* All probes are attached before any is started, so that ftrace is changed once. */
void swguard_attach_all_to_new_module(struct module *mod)
{
	struct swguard_probe *probe;
	const char *cause;

	swguard_for_each_attached(probe)
		swguard_attach_to_new_module(probe, mod);
	swguard_for_each_attached(probe)
		if (!list_empty(&probe->hooks) &&
		    list_last_entry(&probe->hooks, struct swguard_hook, node)->mod == mod &&
		    swguard_attach_start_alone(probe, &cause))
			swguard_attach_give_up(probe, mod, cause);
}

static u64 swguard_attach_missed_by(struct swguard_hook *hook)
{
	return hook->probe->kind->missed ? hook->probe->kind->missed(hook) : 0;
}

/* How many of the probe's hits the kernel has dropped before they reached our handlers. */
static u64 swguard_attach_missed(struct swguard_probe *probe)
{
	struct swguard_hook *hook;
	u64 missed;

	bit_spin_lock(0, &probe->hooks_lock);
	missed = probe->missed_by_old_hooks;
	list_for_each_entry(hook, &probe->hooks, node)
		missed += swguard_attach_missed_by(hook);
	bit_spin_unlock(0, &probe->hooks_lock);
	return missed;
}

/* The caller keeps the probe alive, and need not hold the mutex. */
void swguard_attach_count(struct swguard_probe *probe, struct swguard_counts *counts)
{
	u64 totals[SWGUARD_NR_COUNTERS];
	int level;

	swguard_probe_totals(probe, totals);
	counts->refused = 0;
	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		counts->admitted[level] = totals[SWGUARD_ADMITTED + level];
		counts->refused += totals[SWGUARD_REFUSED + level];
	}
	counts->missed = totals[SWGUARD_MISSED] + swguard_attach_missed(probe);
	counts->unsampled = totals[SWGUARD_UNSAMPLED];
	counts->filtered = totals[SWGUARD_FILTERED];
	if (!probe->scope)
		return;
	/* The hits within a call that could not be followed have been counted as filtered. */
	swguard_probe_totals(probe->scope, totals);
	counts->missed += totals[SWGUARD_MISSED] + swguard_attach_missed(probe->scope);
}

static void swguard_attach_drop(struct swguard_hook *hook)
{
	if (hook->probe->kind->drop)
		hook->probe->kind->drop(hook);
	bit_spin_lock(0, &hook->probe->hooks_lock);
	list_move_tail(&hook->node, &dropped);
	bit_spin_unlock(0, &hook->probe->hooks_lock);
}

void swguard_attach_drop_all(struct swguard_probe *probe)
{
	while (!list_empty(&probe->hooks))
		swguard_attach_drop(list_first_entry(&probe->hooks, struct swguard_hook, node));
}

/* Drop the probe's hooks in a module, or only in its init code. Returns whether there were any. */
bool swguard_attach_drop_in(struct swguard_probe *probe, struct module *mod, bool only_init)
{
	struct swguard_hook *hook, *next;
	bool any = false;

	list_for_each_entry_safe(hook, next, &probe->hooks, node) {
		if (hook->mod != mod || (only_init && !hook->in_init))
			continue;
		swguard_attach_drop(hook);
		any = true;
	}
	return any;
}

/* Detach one batch: as many dropped hooks of one kind as that kind takes in a call. */
static void swguard_attach_detach_some(void)
{
	const struct swguard_kind *kind = NULL;
	struct swguard_hook *hook, *next;
	unsigned int taken = 0;
	LIST_HEAD(batch);

	list_for_each_entry_safe(hook, next, &dropped, node) {
		kind = kind ?: hook->probe->kind;
		if (hook->probe->kind != kind)
			continue;
		list_move_tail(&hook->node, &batch);
		if (++taken == kind->detach_max)
			break;
	}
	if (!kind)
		return;
	swguard_call_sites_flush();
	kind->detach(&batch);
	list_for_each_entry_safe(hook, next, &batch, node) {
		bit_spin_lock(0, &hook->probe->hooks_lock);
		hook->probe->missed_by_old_hooks += swguard_attach_missed_by(hook);
		bit_spin_unlock(0, &hook->probe->hooks_lock);
		swguard_hook_free(hook);
	}
}

/* The worker takes the mutex for one batch at a time, so that readers of the files can get in. */
static void swguard_attach_flush_later(struct work_struct *work)
{
	bool done;

	do {
		mutex_lock(&swguard_registry_mutex);
		swguard_attach_detach_some();
		done = list_empty(&dropped);
		mutex_unlock(&swguard_registry_mutex);
		cond_resched();
	} while (!done);
}

static DECLARE_WORK(flush_later, swguard_attach_flush_later);

/*
 * Detach and free all dropped hooks. That can take seconds, so if @killable is set and the task has
 * been killed, the rest is left to a worker.
 */
void swguard_attach_flush(bool killable)
{
	lockdep_assert_held(&swguard_registry_mutex);
	while (!list_empty(&dropped)) {
		if (killable && fatal_signal_pending(current)) {
			queue_work(system_long_wq, &flush_later);
			return;
		}
		swguard_attach_detach_some();
	}
}

void swguard_attach_uninit(void)
{
	flush_work(&flush_later);
}
