// SPDX-License-Identifier: GPL-2.0
/* Noticing that a trial has made the kernel oops or panic. */

#include <linux/kdebug.h>
#include <linux/kprobes.h>

#include "compat/test.h"
#include "report.h"
#include "trouble.h"
#include "warnings.h"

static struct swguard_run __rcu *watched;

void swguard_trouble_watch(struct swguard_run *run)
{
	rcu_assign_pointer(watched, run);
}

/* The run, if this is one of its threads or an interrupt on top of one. Preemption is off. */
static struct swguard_run *swguard_trouble_run(void)
{
	struct swguard_run *run = rcu_dereference_raw(watched);

	if (run && (current == run->runner.task || current == run->near.task ||
		    current == run->far.task))
		return run;
	return NULL;
}

static int swguard_trouble_die(struct notifier_block *block, unsigned long event, void *data)
{
	struct swguard_run *run = event == DIE_OOPS ? swguard_trouble_run() : NULL;

	if (run) {
		swguard_run_fault(run, SWGUARD_CRASHED);
		swguard_report_now(run, "the kernel oopsed");
	}
	return NOTIFY_DONE;
}

NOKPROBE_SYMBOL(swguard_trouble_die);

/* With panic_on_warn, this is the only chance to name the place of a warning. */
static int swguard_trouble_panic(struct notifier_block *block, unsigned long event, void *data)
{
	struct swguard_run *run = rcu_dereference_raw(watched);

	if (!run || run->trial.fault >= SWGUARD_HUNG)
		return NOTIFY_DONE;
	if (swguard_warnings_read())
		swguard_run_fault(run, SWGUARD_WARNED);
	swguard_report_now(run, run->trial.fault == SWGUARD_WARNED ? NULL : "the kernel panicked");
	return NOTIFY_DONE;
}

/* Below the notifiers of debug exceptions, which are on the same chain. */
static struct notifier_block die_notifier = { .notifier_call = swguard_trouble_die };
static struct notifier_block panic_notifier = { .notifier_call = swguard_trouble_panic };

void swguard_trouble_init(void)
{
	register_die_notifier(&die_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
}

void swguard_trouble_uninit(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	unregister_die_notifier(&die_notifier);
}
