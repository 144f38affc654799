// SPDX-License-Identifier: GPL-2.0
/* Other modules: their code is hooked before it runs, and unhooked before it is freed. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/notifier.h>

#include "attach.h"
#include "loaded.h"
#include "modules.h"
#include "registry.h"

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

static void swguard_modules_unhook(struct module *mod, bool only_init, const char *state)
{
	struct swguard_probe *probe;

	swguard_for_each_probe(probe)
		if (swguard_attach_drop_in(probe, mod, only_init))
			probe->state = state;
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

/* The kernel is about to free the module's init code, or all of it. Neither can be refused. */
static int swguard_modules_freeing(struct notifier_block *nb, unsigned long state, void *mod)
{
	if (state != MODULE_STATE_LIVE && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	/*
	 * A load that was killed while it waited for the mutex must not wait for it here.
	 * The acquire pairs with the release in swguard_modules_init().
	 */
	if (state == MODULE_STATE_GOING && smp_load_acquire(&started) && !swguard_loaded_has(mod))
		return NOTIFY_DONE;

	mutex_lock(&swguard_registry_mutex);
	if (state == MODULE_STATE_GOING) {
		swguard_modules_unhook(mod, false, UNLOADED);
		swguard_loaded_remove(mod);
		unsettled = true;
	} else if (swguard_loaded_has(mod)) {
		swguard_modules_unhook(mod, true, "quiet: its module's init has ended");
	} else if (swguard_modules_hook(mod)) {
		/* The module began to load before we did, and was not yet in sysfs. */
		pr_err("module %s cannot be probed: out of memory\n", module_name(mod));
	}
	mutex_unlock(&swguard_registry_mutex);
	return NOTIFY_OK;
}

/* An error here fails the module's load, which is better than missing its hits. */
static int swguard_modules_coming(struct notifier_block *nb, unsigned long state, void *mod)
{
	int err;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	if (mutex_lock_killable(&swguard_registry_mutex))
		return notifier_from_errno(-EINTR);
	err = swguard_modules_hook(mod);
	mutex_unlock(&swguard_registry_mutex);
	return notifier_from_errno(err);
}

/* Let go before tracepoints and kprobes forget a module, and take hold after they know it. */
static struct notifier_block freeing_notifier = {
	.notifier_call = swguard_modules_freeing,
	.priority = INT_MAX,
};

static struct notifier_block coming_notifier = {
	.notifier_call = swguard_modules_coming,
	.priority = INT_MIN,
};

int swguard_modules_init(void)
{
	int err = register_module_notifier(&freeing_notifier) ?:
		  register_module_notifier(&coming_notifier);

	mutex_lock(&swguard_registry_mutex);
	err = err ?: swguard_loaded_init();
	/* Pairs with the acquire in swguard_modules_freeing(). */
	smp_store_release(&started, true);
	mutex_unlock(&swguard_registry_mutex);
	if (err)
		swguard_modules_uninit();
	return err;
}

void swguard_modules_uninit(void)
{
	unregister_module_notifier(&coming_notifier);
	unregister_module_notifier(&freeing_notifier);
	swguard_loaded_uninit();
}
