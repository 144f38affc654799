// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/init.h>
#include <linux/module.h>

#include "control/attach.h"
#include "control/transaction.h"
#include "control/debugfs.h"
#include "control/module_notifier.h"
#include "perf/pmu.h"
#include "core/record.h"
#include "core/symbols.h"

static char *probes;
module_param(probes, charp, 0400);
MODULE_PARM_DESC(probes, "Probes to start with: [NAME=]KIND:TARGET, separated by commas");

static int __init swguard_load_probes(void)
{
	struct swguard_refusal refusal;
	int err;

	swguard_change_allow(true);
	if (!probes)
		return 0;
	err = swguard_change_apply(probes, strlen(probes), SWGUARD_ITEM_ENDS, &refusal);
	if (err)
		swguard_change_log(refusal.text, refusal.len, refusal.cause);
	return err;
}

static int __init swguard_init(void)
{
	int err = swguard_record_init();

	if (err)
		return err;
	err = swguard_pmu_init();
	if (err)
		goto err_record;
	err = swguard_modules_init();
	if (err)
		goto err_pmu;
	err = swguard_debugfs_init();
	if (err)
		goto err_modules;
	/* Last: once there is a probe, an event may be open on it, and the load must not fail. */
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
	swguard_change_allow(false);
	swguard_debugfs_uninit();
	swguard_attach_uninit();
	swguard_symbols_uninit();
err_modules:
	swguard_modules_uninit();
err_pmu:
	swguard_pmu_uninit();
	rcu_barrier();
err_record:
	swguard_record_uninit();
	return err;
}

static void __exit swguard_exit(void)
{
	swguard_debugfs_uninit();
	swguard_change_remove_all();
	swguard_attach_uninit();
	swguard_symbols_uninit();
	swguard_modules_uninit();
	swguard_pmu_uninit();
	rcu_barrier();	/* probes and listeners are freed by our own callbacks */
	swguard_record_uninit();
}

/* Built in, a PMU gets its sysfs directory only after perf's device_initcall(). */
late_initcall(swguard_init);
module_exit(swguard_exit);

MODULE_DESCRIPTION("Per-CPU recursion contexts, and probes that emit through them into perf");
MODULE_LICENSE("GPL");
MODULE_VERSION(SWGUARD_VERSION);
