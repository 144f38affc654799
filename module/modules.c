// SPDX-License-Identifier: GPL-2.0
/* A probe goes quiet when its module unloads, and is attached again if that comes back. */

#include <linux/notifier.h>

#include "kind.h"
#include "modules.h"
#include "registry.h"

/* A module has gone since the last rematch. Under swguard_registry_mutex. */
static bool unsettled;

static void swguard_modules_rematch(void)
{
	struct swguard_probe *probe;
	LIST_HEAD(lost);

	swguard_for_each_probe(probe)
		if (probe->attached && probe->kind->rematch && probe->kind->rematch(probe))
			list_add_tail(&probe->batch_node, &lost);
	swguard_kind_detach(&lost);
	unsettled = false;
}

/* ftrace forgets a module's functions only after the last notifier, so we look when asked. */
void swguard_modules_settle(void)
{
	lockdep_assert_held(&swguard_registry_mutex);
	if (unsettled)
		swguard_modules_rematch();
}

static int swguard_modules_going(struct notifier_block *nb, unsigned long state, void *mod)
{
	struct swguard_probe *probe;
	LIST_HEAD(lost);

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	mutex_lock(&swguard_registry_mutex);
	swguard_for_each_probe(probe)
		if (probe->attached && probe->kind->points_into &&
		    probe->kind->points_into(probe, mod))
			list_add_tail(&probe->batch_node, &lost);
	swguard_kind_detach(&lost);
	unsettled = true;
	mutex_unlock(&swguard_registry_mutex);
	return NOTIFY_OK;
}

/* The newcomer may lie where a filter still has dead addresses. None of its code has run yet. */
static int swguard_modules_coming(struct notifier_block *nb, unsigned long state, void *mod)
{
	struct swguard_probe *probe;
	const char *cause;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	mutex_lock(&swguard_registry_mutex);
	swguard_modules_rematch();
	swguard_for_each_probe(probe)
		if (!probe->attached)
			swguard_kind_attach(probe, &cause);
	mutex_unlock(&swguard_registry_mutex);
	return NOTIFY_OK;
}

/* Let go before tracepoints and kprobes forget a module, and take hold after they know it. */
static struct notifier_block going_notifier = {
	.notifier_call = swguard_modules_going,
	.priority = INT_MAX,
};

static struct notifier_block coming_notifier = {
	.notifier_call = swguard_modules_coming,
	.priority = INT_MIN,
};

int swguard_modules_init(void)
{
	int err = register_module_notifier(&going_notifier);

	if (err)
		return err;
	err = register_module_notifier(&coming_notifier);
	if (err)
		unregister_module_notifier(&going_notifier);
	return err;
}

void swguard_modules_uninit(void)
{
	unregister_module_notifier(&coming_notifier);
	unregister_module_notifier(&going_notifier);
}
