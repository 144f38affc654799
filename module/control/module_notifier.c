// SPDX-License-Identifier: GPL-2.0
/*
 * Following other modules as they load and unload, so that a module's code is hooked before it
 * runs, and unhooked before it is freed. We have two notifiers, because some of that work has to
 * come before the notifiers of tracepoints and kprobes, and some after.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/notifier.h>

#include "compat/modules.h"
#include "control/attach.h"
#include "control/module_notifier.h"
#include "core/hook.h"
#include "core/module_list.h"
#include "core/reentry_log.h"
#include "core/registry.h"
#include "sources/livepatch.h"
#include "types/catalog.h"

#define UNLOADED	"quiet: its module was unloaded"
#define INIT_ENDED	"quiet: its module's init has ended"

/* A module has been unloaded since the globs were last matched. Under swguard_registry_mutex. */
static bool globs_are_stale;

/* swguard_module_list_init() has run, so a module that is not in the list has no hooks. */
static bool module_list_ready;

/* The loading modules that have passed our early notifier and not yet our late one, by address. */
static DEFINE_XARRAY(between_notifiers);

static void swguard_notifier_rematch_globs(void)
{
	struct swguard_probe *probe;
	struct swguard_hook *hook;
	int err;

	swguard_for_each_probe(probe) {
		hook = list_first_entry_or_null(&probe->hooks, struct swguard_hook, node);
		if (!hook || probe->target.form != SWGUARD_BY_FTRACE_GLOB)
			continue;
		err = probe->kind->rematch(hook);
		if (!err)
			continue;
		probe->why_unhooked = UNLOADED;
		if (err != -ENOENT) {
			probe->why_unhooked = "off: its glob could not be matched again";
			pr_err("probe %s is %s (error %d), and its last counts may be wrong\n",
			       probe->name, probe->why_unhooked, err);
		}
		swguard_attach_drop_all(probe);
		swguard_attach_flush(false);
	}
	globs_are_stale = false;
}

/*
 * ftrace forgets a module's functions only after the last MODULE_STATE_GOING notifier, so our
 * notifier cannot match globs again itself. That waits until the listing is read.
 */
void swguard_notifier_refresh_globs(void)
{
	lockdep_assert_held(&swguard_registry_mutex);
	if (globs_are_stale)
		swguard_notifier_rematch_globs();
}

/* Detach the hooks in a module, or only in its init code, of the kinds with this detach_early. */
static void swguard_notifier_unhook(struct module *mod, bool early, bool only_init)
{
	struct swguard_probe *probe;

	swguard_for_each_attached(probe)
		if (probe->kind->detach_early == early &&
		    swguard_attach_drop_in(probe, mod, only_init))
			probe->why_unhooked = only_init ? INIT_ENDED : UNLOADED;
	swguard_attach_flush(false);
}

/* Code is about to be freed, which saved stacks may lead through. */
static void swguard_notifier_forget_code(struct module *mod, bool only_init)
{
	struct swguard_probe *probe;

	swguard_refusal_log_forget(mod, only_init);
	swguard_for_each_probe(probe)
		swguard_reentry_logs_forget(&probe->reentries, mod, only_init);
}

static int swguard_notifier_hook(struct module *mod)
{
	int err = swguard_module_list_add(mod) ?: swguard_livepatch_look();

	if (err) {
		swguard_module_list_remove(mod);
		swguard_livepatch_forget(mod);
		return err;
	}
	/*
	 * A glob's filter may still hold an unloaded module's addresses, which this one may reuse.
	 */
	swguard_notifier_rematch_globs();
	swguard_attach_renew_symbols(mod);
	swguard_attach_all_to_new_module(mod);
	swguard_attach_flush(false);
	return 0;
}

/*
 * Some kernels run a module's KUnit suites from KUnit's MODULE_STATE_COMING notifier. That comes
 * after the notifiers of tracepoints and kprobes, but before our late one.
 */
int swguard_notifier_hook_caller(unsigned long ip)
{
	unsigned long index;
	struct module *mod;
	int err = 0;

	/* The lock keeps the other modules from being freed. The caller's own is running. */
	xa_lock(&between_notifiers);
	xa_for_each(&between_notifiers, index, mod)
		if (within_module_core(ip, mod))
			break;
	xa_unlock(&between_notifiers);
	if (!mod)
		return 0;

	mutex_lock(&swguard_registry_mutex);
	if (!swguard_module_list_has(mod))
		err = swguard_notifier_hook(mod);
	swguard_catalog_release();
	mutex_unlock(&swguard_registry_mutex);
	return err;
}

/*
 * This runs before the kernel's own notifiers, because tracepoint_module_going() warns if a
 * tracepoint of the module still has a callback.
 */
static int swguard_notifier_early(struct notifier_block *nb, unsigned long state, void *mod)
{
	/* If memory is short, a suite that runs early is told that its functions do not exist. */
	if (state == MODULE_STATE_COMING)
		xa_store(&between_notifiers, (unsigned long)mod, mod, GFP_KERNEL);
	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	xa_erase(&between_notifiers, (unsigned long)mod);
	/*
	 * If a load was killed while swguard_notifier_late() waited for the mutex, the module was
	 * never listed, and its MODULE_STATE_GOING must not wait for the mutex in turn. The acquire
	 * pairs with the release in swguard_notifier_init().
	 */
	if (smp_load_acquire(&module_list_ready) && !swguard_module_list_has(mod))
		return NOTIFY_DONE;
	mutex_lock(&swguard_registry_mutex);
	swguard_module_list_remove(mod);
	swguard_notifier_unhook(mod, true, false);
	mutex_unlock(&swguard_registry_mutex);
	return NOTIFY_OK;
}

/*
 * This runs after the kernel's own notifiers, so tracepoints and kprobes already know a module that
 * is coming. A kprobe in a module that is going also has to wait until now. If an optimised kprobe
 * is unregistered just before kprobes_module_callback() runs, the kernel leaks it half unoptimised,
 * and warns at the next kprobe on that address.
 */
static int swguard_notifier_late(struct notifier_block *nb, unsigned long state, void *data)
{
	struct module *mod = data;
	int err = 0;

	xa_erase(&between_notifiers, (unsigned long)mod);
	/*
	 * An error from MODULE_STATE_COMING fails the load, which is better than losing the
	 * module's hits. The kernel ignores errors from the other states, so those cannot give up.
	 */
	if (state != MODULE_STATE_COMING || !SWGUARD_CAN_FAIL_A_LOAD)
		mutex_lock(&swguard_registry_mutex);
	else if (mutex_lock_killable(&swguard_registry_mutex))
		return notifier_from_errno(-EINTR);

	if (state == MODULE_STATE_COMING) {
		err = swguard_module_list_has(mod) ? 0 : swguard_notifier_hook(mod);
	} else if (state == MODULE_STATE_GOING) {
		swguard_notifier_unhook(mod, false, false);
		swguard_livepatch_forget(mod);
		swguard_notifier_forget_code(mod, false);
		swguard_attach_renew_symbols(mod);
		globs_are_stale = true;
	} else if (swguard_module_list_has(mod) || !swguard_notifier_hook(mod)) {
		/*
		 * MODULE_STATE_LIVE: the init code is about to be freed. A module that began to
		 * load before swguard did may not have been listed until now.
		 */
		swguard_notifier_unhook(mod, false, true);
		swguard_notifier_forget_code(mod, true);
	} else {
		pr_err("module %s cannot be probed: out of memory\n", module_name(mod));
	}
	swguard_catalog_release();
	mutex_unlock(&swguard_registry_mutex);
	return notifier_from_errno(err);
}

static struct notifier_block early_notifier = {
	.notifier_call = swguard_notifier_early,
	.priority = INT_MAX,
};

static struct notifier_block late_notifier = {
	.notifier_call = swguard_notifier_late,
	.priority = INT_MIN,
};

int swguard_notifier_init(void)
{
	int err = register_module_notifier(&early_notifier) ?:
		  register_module_notifier(&late_notifier);

	mutex_lock(&swguard_registry_mutex);
	err = err ?: swguard_module_list_init() ?: swguard_livepatch_look();
	/* Pairs with the acquire in swguard_notifier_early(). */
	smp_store_release(&module_list_ready, true);
	mutex_unlock(&swguard_registry_mutex);
	if (err)
		swguard_notifier_uninit();
	return err;
}

void swguard_notifier_uninit(void)
{
	unregister_module_notifier(&late_notifier);
	unregister_module_notifier(&early_notifier);
	xa_destroy(&between_notifiers);
	swguard_livepatch_forget(NULL);
	swguard_module_list_uninit();
}
