// SPDX-License-Identifier: GPL-2.0
/*
 * Start fail-nth at a module's init function. The loader makes hundreds of
 * allocations before that, not always as many, and warns when some of them fail.
 * Or mark a task for failslab's task-filter once it has removed a trace event.
 */

#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>

static unsigned int nth;
module_param(nth, uint, 0600);
MODULE_PARM_DESC(nth, "The allocation to fail, counted from the start of each init function");

static bool starve;
module_param(starve, bool, 0);
MODULE_PARM_DESC(starve, "Mark the next task that removes a trace event, in place of using nth");

static int swg_fault_arm(struct kprobe *kprobe, struct pt_regs *regs)
{
	WRITE_ONCE(current->fail_nth, READ_ONCE(nth));
	return 0;
}

static int swg_fault_starve(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (xchg(&starve, false))
		current->make_it_fail = 1;
	return 0;
}

static struct kprobe trigger;

static int __init swg_fault_init(void)
{
	trigger.symbol_name = starve ? "trace_remove_event_call" : "do_one_initcall";
	trigger.pre_handler = starve ? swg_fault_starve : swg_fault_arm;
	return register_kprobe(&trigger);
}

static void __exit swg_fault_exit(void)
{
	unregister_kprobe(&trigger);
}

module_init(swg_fault_init);
module_exit(swg_fault_exit);

MODULE_DESCRIPTION("Fault injection into module init functions, for swguard's selftests");
MODULE_LICENSE("GPL");
