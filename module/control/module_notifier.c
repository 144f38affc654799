// SPDX-License-Identifier: GPL-2.0
/* Other modules: their code is hooked before it runs, and unhooked before it is freed. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/notifier.h>

#include "control/attach.h"
#include "core/module_list.h"
#include "control/module_notifier.h"
#include "core/registry.h"

#define UNLOADED	"quiet: its module was unloaded"

/* A module has gone since the last rematch. Under swguard_registry_mutex. */
static bool unsettled;

/* The set of loaded modules has been filled in. */
static bool started;

static void swguard_modules_rematch(void)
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
		probe->state = UNLOADED;
		if (err != -ENOENT) {
			probe->state = "off: its glob could not be matched again";
			pr_err("probe %s is %s (error %d), and its last counts may be wrong\n",
			       probe->name, probe->state, err);
		}
		swguard_attach_drop_all(probe);
		swguard_attach_flush(false);
	}
	unsettled = false;
}

/* ftrace forgets a module's functions only after the last notifier, so we look when asked. */
void swguard_modules_settle(void)
{
	lockdep_assert_held(&swguard_registry_mutex);
	if (unsettled)
		swguard_modules_rematch();
}

static void swguard_modules_unhook(struct module *mod, bool early, bool only_init)
{
	struct swguard_probe *probe;

	swguard_for_each_probe(probe)
		if (probe->kind->detach_early == early &&
		    swguard_attach_drop_in(probe, mod, only_init))
			probe->state = only_init ? "quiet: its module's init has ended" : UNLOADED;
	swguard_attach_flush(false);
}

static int swguard_modules_hook(struct module *mod)
{
	struct swguard_probe *probe;
	int err = swguard_loaded_add(mod);

	if (err)
		return err;
	/* The newcomer may lie where a glob's filter still has dead addresses. */
	swguard_modules_rematch();
	swguard_for_each_probe(probe)
		swguard_attach_to_newcomer(probe, mod);
	swguard_attach_flush(false);
	return 0;
}

/* Runs before the kernel's own notifiers: it warns of a tracepoint that goes while in use. */
static int swguard_modules_early(struct notifier_block *nb, unsigned long state, void *mod)
{
	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	/*
	 * A load that was killed while it waited for the mutex must not wait for it here.
	 * The acquire pairs with the release in swguard_modules_init().
	 */
	if (smp_load_acquire(&started) && !swguard_loaded_has(mod))
		return NOTIFY_DONE;
	mutex_lock(&swguard_registry_mutex);
	swguard_loaded_remove(mod);
	swguard_modules_unhook(mod, true, false);
	mutex_unlock(&swguard_registry_mutex);
	return NOTIFY_OK;
}

/*
 * Runs after the kernel's own notifiers, so tracepoints and kprobes know a newcomer.
 * A kprobe in code that is going has to wait for that too: if one that has become a
 * jump is unregistered just before kprobes hears of it, kprobes leaks its half-undone
 * jump, and warns at the next probe on that address.
 */
static int swguard_modules_late(struct notifier_block *nb, unsigned long state, void *data)
{
	struct module *mod = data;
	int err = 0;

	/* An error can fail a load, which is better than missing its hits. The rest must go on. */
	if (state != MODULE_STATE_COMING)
		mutex_lock(&swguard_registry_mutex);
	else if (mutex_lock_killable(&swguard_registry_mutex))
		return notifier_from_errno(-EINTR);

	if (state == MODULE_STATE_COMING) {
		err = swguard_modules_hook(mod);
	} else if (state == MODULE_STATE_GOING) {
		swguard_modules_unhook(mod, false, false);
		unsettled = true;
	} else if (swguard_loaded_has(mod) || !swguard_modules_hook(mod)) {
		/* It can be new here, if it began to load before we did. */
		swguard_modules_unhook(mod, false, true);
	} else {
		pr_err("module %s cannot be probed: out of memory\n", module_name(mod));
	}
	mutex_unlock(&swguard_registry_mutex);
	return notifier_from_errno(err);
}

static struct notifier_block early_notifier = {
	.notifier_call = swguard_modules_early,
	.priority = INT_MAX,
};

static struct notifier_block late_notifier = {
	.notifier_call = swguard_modules_late,
	.priority = INT_MIN,
};

int swguard_modules_init(void)
{
	int err = register_module_notifier(&early_notifier) ?:
		  register_module_notifier(&late_notifier);

	mutex_lock(&swguard_registry_mutex);
	err = err ?: swguard_loaded_init();
	/* Pairs with the acquire in swguard_modules_early(). */
	smp_store_release(&started, true);
	mutex_unlock(&swguard_registry_mutex);
	if (err)
		swguard_modules_uninit();
	return err;
}

void swguard_modules_uninit(void)
{
	unregister_module_notifier(&late_notifier);
	unregister_module_notifier(&early_notifier);
	swguard_loaded_uninit();
}
