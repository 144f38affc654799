// SPDX-License-Identifier: GPL-2.0
/*
 * Start fail-nth at a module's init function. The loader makes hundreds of
 * allocations before that, not always as many, and warns when some of them fail.
 */

#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>

static unsigned int nth;
module_param(nth, uint, 0600);
MODULE_PARM_DESC(nth, "The allocation to fail, counted from the start of each init function");

static int swg_fault_arm(struct kprobe *kprobe, struct pt_regs *regs)
{
	WRITE_ONCE(current->fail_nth, READ_ONCE(nth));
	return 0;
}

static struct kprobe initcall = {
	.symbol_name = "do_one_initcall",
	.pre_handler = swg_fault_arm,
};

static int __init swg_fault_init(void)
{
	return register_kprobe(&initcall);
}

static void __exit swg_fault_exit(void)
{
	unregister_kprobe(&initcall);
}

module_init(swg_fault_init);
module_exit(swg_fault_exit);

MODULE_DESCRIPTION("Fault injection into module init functions, for swguard's selftests");
MODULE_LICENSE("GPL");
