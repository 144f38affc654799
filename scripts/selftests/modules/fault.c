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

/*
 * On 7.3.11, perf_pmu_register() oopses in its own error path if it gets no memory for a CPU's
 * context. So the count pauses until it makes the PMU's device, where it can still be made to fail.
 */
static struct task_struct *paused;
static unsigned int paused_nth;

static int swg_fault_pause(struct kprobe *kprobe, struct pt_regs *regs)
{
	paused = current;
	paused_nth = xchg(&current->fail_nth, 0);
	return 0;
}

static int swg_fault_resume(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (cmpxchg(&paused, current, NULL) == current)
		WRITE_ONCE(current->fail_nth, paused_nth);
	return 0;
}

static struct kprobe trigger;
static struct kprobe pause = { .symbol_name = "perf_pmu_register", .pre_handler = swg_fault_pause };
static struct kprobe resume = {
	.symbol_name	= "device_initialize",
	.pre_handler	= swg_fault_resume,
};

static struct kprobe *kprobes[] = { &trigger, &pause, &resume };

static int __init swg_fault_init(void)
{
	trigger.symbol_name = starve ? "trace_remove_event_call" : "do_one_initcall";
	trigger.pre_handler = starve ? swg_fault_starve : swg_fault_arm;
	return register_kprobes(kprobes, ARRAY_SIZE(kprobes));
}

static void __exit swg_fault_exit(void)
{
	unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
}

module_init(swg_fault_init);
module_exit(swg_fault_exit);

MODULE_DESCRIPTION("Fault injection into module init functions, for swguard's selftests");
MODULE_LICENSE("GPL");
