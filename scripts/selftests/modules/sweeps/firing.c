// SPDX-License-Identifier: GPL-2.0
/*
 * A firing of swg_target.ko as the subject, and so every hit that it makes. The intruder is another
 * firing. A test program can do the setup, the check, and the work of an intruder that is a task.
 */

#include <linux/completion.h>
#include <linux/sched/task_stack.h>

#include "subjects.h"
#include "target.h"

static DECLARE_COMPLETION(step_begun);
static DECLARE_COMPLETION(step_done);
static enum swg_step step;
static bool verdict;
static struct tracepoint *sys_exit;

static bool ask_user(void *request, enum swg_step next)
{
	if (!(parameter(request) & FIRING_FOR_USER))
		return true;
	step = next;
	complete(&step_begun);
	/* A program that has died fails the sweep before that counts as hung. */
	return next == SWG_END || (wait_for_completion_timeout(&step_done, 9 * HZ) && verdict);
}

long swg_firing_next(void)
{
	return wait_for_completion_killable(&step_begun) ?: step;
}

void swg_firing_done(bool right)
{
	verdict = right;
	complete(&step_done);
}

void swg_firing_end(const struct swg_sweep *request)
{
	ask_user((void *)request, SWG_END);
}

static void find_sys_exit(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sys_exit"))
		sys_exit = tracepoint;
}

/*
 * A kernel thread makes no system call, so it runs the wrapper and the tracepoint's probes itself.
 */
static void call_getppid(const struct swg_sweep *request)
{
	long (*wrapper)(const struct pt_regs *regs) = (void *)(unsigned long)request->address;
	void (*probe)(void *data, struct pt_regs *regs, long ret);
	struct pt_regs regs = { };
	struct tracepoint_func *func;
	long ret;

#ifdef CONFIG_X86_64
	regs.orig_ax = __NR_getppid;
#endif
	ret = wrapper(&regs);
	preempt_disable();
	for (func = rcu_dereference_raw(sys_exit->funcs); func && func->func; func++) {
		probe = func->func;
		probe(func->data, &regs, ret);
	}
	preempt_enable();
}

static void firing_setup(void *request)
{
	if (!sys_exit)
		for_each_kernel_tracepoint(find_sys_exit, NULL);
	ask_user(request, SWG_SETUP);
}

static void firing(void *request)
{
	swg_fire_here(&(struct swg_fire){ .count = 1, .flags = (u8)parameter(request), .size = 8 });
	if (parameter(request) & FIRING_GETPPID)
		call_getppid(request);
}

static void firing_intruder(void *request)
{
	if (parameter(request) & FIRING_FOR_USER && in_task())
		ask_user(request, SWG_INTRUDE);
	else
		swg_fire_here(&(struct swg_fire){ .count = 1, .size = 16 });
}

static bool firing_check(void *request)
{
	return ask_user(request, SWG_CHECK);
}

const struct swg_subject swg_firings[] = {
	{ "firing", firing_setup, firing, firing_intruder, firing_check },
	{ }
};
