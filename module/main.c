// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. docs/internals.md is a map of the rest. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/init.h>
#include <linux/module.h>

#include "control/attach.h"
#include "control/debugfs.h"
#include "control/module_notifier.h"
#include "control/publish.h"
#include "control/transaction.h"
#include "core/context.h"
#include "core/symbols.h"
#include "fields/fetch.h"
#include "trace/hit_event.h"
#include "perf/pmu.h"
#include "sources/caller.h"
#include "sources/kinds.h"

static char *probes;
module_param(probes, charp, 0400);
MODULE_PARM_DESC(probes, "Probes to start with: [NAME=]KIND:TARGET [[FIELD=]FETCH[:TYPE]]... [within GLOB] [if FILTER], separated by commas");

static int __init swguard_load_probes(void)
{
	swguard_transaction_allow(true);
	return probes ? swguard_transaction_apply(probes, strlen(probes), SWGUARD_ITEM_ENDS) : 0;
}

static int __init swguard_init(void)
{
	int err = swguard_context_init();

	if (err)
		return err;
	swguard_hit_event_init(IS_ENABLED(CONFIG_TRACEPOINTS) ? swguard_tracepoint_hit : NULL);
	swguard_caller_init();
	err = swguard_pmu_init();
	if (err)
		goto err_context;
	err = swguard_notifier_init();
	if (err)
		goto err_pmu;
	err = swguard_debugfs_init();
	if (err)
		goto err_notifier;
	/*
	 * This comes last. A perf event can be opened on any probe, and would outlive a failed
	 * load.
	 */
	err = swguard_load_probes();
	if (err)
		goto err_debugfs;

	if (!IS_ENABLED(CONFIG_PERF_EVENTS))
		pr_notice("no PMU: the kernel was built without CONFIG_PERF_EVENTS\n");
	else if (!IS_ENABLED(CONFIG_EVENT_TRACING))
		pr_notice("no sampling: the kernel was built without CONFIG_EVENT_TRACING\n");
	if (!IS_ENABLED(CONFIG_DEBUG_FS))
		pr_notice("no files: the kernel was built without CONFIG_DEBUG_FS\n");
	return 0;

err_debugfs:
	swguard_transaction_allow(false);
	swguard_debugfs_uninit();
	swguard_publish_uninit();
	swguard_attach_uninit();
err_notifier:
	swguard_notifier_uninit();
err_pmu:
	swguard_symbols_uninit();
	swguard_pmu_uninit();
	rcu_barrier();
	swguard_fetch_uninit();
err_context:
	swguard_context_uninit();
	return err;
}

static void __exit swguard_exit(void)
{
	swguard_debugfs_uninit();
	swguard_transaction_remove_all();
	swguard_publish_uninit();
	swguard_attach_uninit();
	swguard_notifier_uninit();
	swguard_symbols_uninit();
	swguard_pmu_uninit();
	rcu_barrier();	/* the RCU callbacks that free probes and perf events are our code */
	swguard_fetch_uninit();
	swguard_context_uninit();
}

/*
 * In a built-in swguard, the PMU gets a sysfs directory only once perf's device_initcall() has run.
 */
late_initcall(swguard_init);
module_exit(swguard_exit);

MODULE_DESCRIPTION("Per-CPU recursion contexts, and probes that emit through them into perf");
MODULE_LICENSE("GPL");
MODULE_VERSION(SWGUARD_VERSION);
