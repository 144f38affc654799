// SPDX-License-Identifier: GPL-2.0
/*
 * The stepper of x86-64: the trap flag, and one execute breakpoint of perf's.
 *
 * The CPU clears the trap flag when it takes an interrupt, and restores it on the way back. So the
 * flag follows the stepped code alone, except through pushf and through a call of the scheduler.
 */

#include <linux/hw_breakpoint.h>
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <asm/debugreg.h>
#include <asm/nospec-branch.h>

#include "stepper.h"
#include "ticks_x86.h"

#define PUSHF	0x9c

/**
 * struct swguard_stepper - the state of the one stepper
 * @fn: called at each stop
 * @data: its argument
 * @breakpoint: on @cpu
 * @cpu: where the code runs
 * @task: the task that it runs in or has interrupted, between begin and end
 * @resume: how it was last resumed
 * @flag_is_set: its trap flag is set, so the next single-step trap on @cpu is ours
 * @ip: where it was last stopped
 * @sp: its stack pointer there
 */
static struct swguard_stepper {
	swguard_stop_fn fn;
	void *data;
	struct perf_event *breakpoint;
	unsigned int cpu;
	struct task_struct *task;
	enum swguard_resume resume;
	bool flag_is_set;
	unsigned long ip, sp;
} stepper;

/*
 * Returns the address of a nop. Code stands still by being stepped over that in place of its own
 * next instruction. The nop has no ORC entry, so a stack trace from an interrupt ends there.
 */
static noinline notrace unsigned long swguard_stepper_pad(void)
{
	unsigned long pad;

	asm volatile("lea 0(%%rip), %0; nop" : "=r" (pad));
	return pad;
}

STACK_FRAME_NON_STANDARD(swguard_stepper_pad);

static void swguard_stepper_resume(struct pt_regs *regs, enum swguard_resume resume)
{
	if (resume == SWGUARD_FINISH)
		resume = SWGUARD_STEP;
	swguard_ticks_hold(resume == SWGUARD_STEP);
	stepper.ip = regs->ip;
	stepper.sp = regs->sp;
	stepper.resume = resume;
	stepper.flag_is_set = resume == SWGUARD_STEP || resume == SWGUARD_STAY;
	regs->flags &= ~X86_EFLAGS_TF;
	if (stepper.flag_is_set)
		regs->flags |= X86_EFLAGS_TF;
	if (resume == SWGUARD_STAY)
		regs->ip = swguard_stepper_pad();
}

/* A popf would otherwise bring the trap flag back, at any later time. */
static void __no_sanitize_address swguard_stepper_hide_flag(struct pt_regs *regs)
{
	if (regs->ip == stepper.ip + 1 && regs->sp == stepper.sp - sizeof(long) &&
	    *(u8 *)stepper.ip == PUSHF)
		*(unsigned long *)regs->sp &= ~X86_EFLAGS_TF;
}

static int swguard_stepper_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;

	if (!stepper.flag_is_set || raw_smp_processor_id() != stepper.cpu)
		return NOTIFY_DONE;
	if (event == DIE_OOPS)
		swguard_ticks_hold(false);
	if (event != DIE_DEBUG || user_mode(regs) || !(*(unsigned long *)args->err & DR_STEP))
		return NOTIFY_DONE;
	if (stepper.resume == SWGUARD_STAY)
		regs->ip = stepper.ip;
	swguard_stepper_hide_flag(regs);
	swguard_stepper_resume(regs, current == stepper.task ? stepper.fn(stepper.data, regs) :
							       SWGUARD_FREE);
	return NOTIFY_STOP;
}

NOKPROBE_SYMBOL(swguard_stepper_trap);

static void swguard_stepper_hit(struct perf_event *breakpoint, struct perf_sample_data *sample,
				struct pt_regs *regs)
{
	if (stepper.resume == SWGUARD_RUN && current == stepper.task)
		swguard_stepper_resume(regs, stepper.fn(stepper.data, regs));
}

void swguard_stepper_begin(void (*entry)(void *arg), enum swguard_resume resume)
{
	stepper.ip = 0;
	stepper.resume = resume;
	stepper.flag_is_set = resume == SWGUARD_STEP;
	barrier();
	WRITE_ONCE(stepper.task, current);
	if (resume == SWGUARD_STEP)
		asm volatile("pushfq; orq %0, (%%rsp); popfq"
			     : : "i" (X86_EFLAGS_TF) : "memory", "cc");
}

/*
 * If the trap flag is still set, the trap after this store clears it. An abandoned call has none.
 */
void swguard_stepper_end(void)
{
	if (stepper.task != current)
		return;
	WRITE_ONCE(stepper.task, NULL);
	barrier();
	stepper.flag_is_set = false;
	swguard_ticks_hold(false);
}

static struct perf_event_attr swguard_stepper_attr(unsigned long ip)
{
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	attr.bp_addr = ip;
	return attr;
}

/* The kernel refuses a function on kprobes' blacklist, and leaves the breakpoint where it was. */
bool swguard_stepper_break_at(unsigned long ip)
{
	struct perf_event_attr attr = swguard_stepper_attr(ip);

	return !modify_user_hw_breakpoint(stepper.breakpoint, &attr);
}

int swguard_stepper_open(swguard_stop_fn fn, void *data)
{
	struct perf_event_attr attr = swguard_stepper_attr((unsigned long)swguard_stepper_init);
	unsigned int cpu = raw_smp_processor_id();
	struct perf_event *breakpoint;

	breakpoint = perf_event_create_kernel_counter(&attr, cpu, NULL, swguard_stepper_hit, NULL);
	if (IS_ERR(breakpoint))
		return PTR_ERR(breakpoint);
	stepper = (struct swguard_stepper){ fn, data, breakpoint, cpu };
	return swguard_ticks_open();
}

void swguard_stepper_close(void)
{
	swguard_ticks_close();
	if (stepper.breakpoint)
		perf_event_release_kernel(stepper.breakpoint);
	stepper = (struct swguard_stepper){ };
}

static struct notifier_block swguard_stepper_notifier = {
	.notifier_call = swguard_stepper_trap,
	.priority = INT_MAX,
};

void swguard_stepper_init(void)
{
	register_die_notifier(&swguard_stepper_notifier);
}

void swguard_stepper_uninit(void)
{
	unregister_die_notifier(&swguard_stepper_notifier);
}
