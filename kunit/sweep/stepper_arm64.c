// SPDX-License-Identifier: GPL-2.0
/*
 * The stepper of arm64, which exports no single-stepping: one execute breakpoint of perf's, which
 * each hit moves on to the next instruction.
 *
 * The kernel does not step over a breakpoint that has a handler. So code that is not to be stopped
 * at the awaited address gets a detour: the breakpoint goes to the next instruction, and from there
 * back to that address.
 */

#include <linux/hw_breakpoint.h>
#include <linux/sched.h>

#include "borrowed/breakpoint_move.h"
#include "next_arm64.h"
#include "stepper.h"

/* Where the breakpoint is while nothing is awaited: code that runs only before a sweep. */
#define NOWHERE		((unsigned long)swguard_stepper_init)

/* The most registers that a step changes, as a loop of exclusive accesses to a pair does. */
#define CHANGED_MAX	4

/**
 * struct swguard_stepper - the state of the one stepper
 * @fn: called at each stop
 * @data: its argument
 * @breakpoint: on the CPU where the code runs
 * @task: the task that it runs in or has interrupted, between begin and end
 * @resume: how it was last resumed
 * @run_to: the address that SWGUARD_RUN stops at
 * @awaited: the address of its next stop
 * @last: its registers at the last stop; the pc is 0 before the first
 */
static struct swguard_stepper {
	swguard_stop_fn fn;
	void *data;
	struct perf_event *breakpoint;
	struct task_struct *task;
	enum swguard_resume resume;
	unsigned long run_to, awaited;
	struct user_pt_regs last;
} stepper;

/* An interrupt can run the awaited instruction too, but not with the registers of the last stop. */
static bool swguard_stepper_is_ours(const struct pt_regs *regs)
{
	int i, changed = regs->sp != stepper.last.sp;

	if (current != stepper.task)
		return false;
	if (stepper.resume == SWGUARD_RUN || !stepper.last.pc)
		return true;
	if (stepper.resume == SWGUARD_FINISH)
		return !changed;
	for (i = 0; i < ARRAY_SIZE(regs->regs); i++)
		changed += regs->regs[i] != stepper.last.regs[i];
	return changed <= CHANGED_MAX;
}

static void swguard_stepper_hit(struct perf_event *breakpoint, struct perf_sample_data *sample,
				struct pt_regs *regs)
{
	unsigned long next = stepper.awaited;

	if (regs->pc == stepper.awaited)
		next = swguard_next_instruction(regs);
	if (regs->pc == stepper.awaited && swguard_stepper_is_ours(regs)) {
		stepper.resume = stepper.fn(stepper.data, regs);
		stepper.last = regs->user_regs;
		if (stepper.resume == SWGUARD_STAY)
			return;
		if (stepper.resume == SWGUARD_FREE)
			next = NOWHERE;
		if (stepper.resume == SWGUARD_FINISH)
			next = swguard_regs_return_address(regs);
		if (stepper.resume != SWGUARD_RUN)
			stepper.awaited = next;
	}
	swguard_breakpoint_move(breakpoint, next);
}

static void swguard_stepper_await(struct task_struct *task, unsigned long ip)
{
	unsigned long flags;

	local_irq_save(flags);
	stepper.task = task;
	stepper.awaited = ip;
	/* After a migration, the next hit on the breakpoint's own CPU moves it. */
	if (stepper.breakpoint->cpu == smp_processor_id())
		swguard_breakpoint_move(stepper.breakpoint, ip);
	local_irq_restore(flags);
}

void swguard_stepper_begin(void (*entry)(void *arg), enum swguard_resume resume)
{
	stepper.last.pc = 0;
	stepper.resume = resume;
	if (resume != SWGUARD_FREE)
		swguard_stepper_await(current, resume == SWGUARD_RUN ? stepper.run_to :
								       (unsigned long)entry);
}

void swguard_stepper_end(void)
{
	if (stepper.task == current)
		swguard_stepper_await(NULL, NOWHERE);
}

bool swguard_stepper_break_at(unsigned long ip)
{
	stepper.run_to = ip;
	return true;
}

int swguard_stepper_open(swguard_stop_fn fn, void *data)
{
	struct perf_event *breakpoint;
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = HW_BREAKPOINT_LEN_4;
	attr.bp_addr = NOWHERE;
	breakpoint = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL,
						      swguard_stepper_hit, NULL);
	if (IS_ERR(breakpoint))
		return PTR_ERR(breakpoint);
	stepper = (struct swguard_stepper){ fn, data, breakpoint, .awaited = NOWHERE };
	return 0;
}

void swguard_stepper_close(void)
{
	if (stepper.breakpoint)
		perf_event_release_kernel(stepper.breakpoint);
	stepper = (struct swguard_stepper){ };
}

void swguard_stepper_init(void)
{
	stepper.awaited = NOWHERE;
}

void swguard_stepper_uninit(void)
{
}
