// SPDX-License-Identifier: GPL-2.0
/*
 * A system call can return without having been timed: it was entered before the probe was added, or
 * seccomp or ptrace made the kernel skip it, and sys_enter too. The task's time is 0 then.
 */

#include <linux/ktime.h>

#include "sources/syscall_clock.h"
#include "sources/task_hooks.h"
#include "sources/tracepoint_search.h"

static unsigned int users;	/* under swguard_registry_mutex */

static void __hit_path swguard_syscall_clock_enter(void *data, struct pt_regs *regs, long nr)
{
	struct swguard_syscall_table *wanted = data;
	struct swguard_task_row *row;

	if (!rcu_access_pointer(wanted->shortcut[(unsigned long)nr % SWGUARD_SYSCALL_SLOTS]))
		return;
	preempt_disable_notrace();
	row = swguard_task_get(SWGUARD_PART_SYSCALL);
	if (row)
		row->syscall_ns = ktime_get_mono_fast_ns();
	preempt_enable_notrace();
}

/* A child returns from the call that its parent has entered. */
static void __hit_path swguard_syscall_clock_fork(void *unused, struct task_struct *parent,
						  struct task_struct *child)
{
	struct swguard_task_row *own, *copy = NULL;

	preempt_disable_notrace();
	own = swguard_task_find(SWGUARD_PART_SYSCALL);
	if (SWGUARD_CHILD_HAS_SYS_EXIT && own && own->syscall_ns)
		copy = swguard_task_claim(SWGUARD_PART_SYSCALL, child);
	if (copy)
		copy->syscall_ns = own->syscall_ns;
	preempt_enable_notrace();
}

bool __hit_path swguard_syscall_clock_read(const struct swguard_hit *hit, u64 *duration)
{
	const struct swguard_task_row *row = swguard_task_find(SWGUARD_PART_SYSCALL);

	if (!row || !row->syscall_ns)
		return false;
	*duration = swguard_ns_since(row->syscall_ns);
	return true;
}

void __hit_path swguard_syscall_clock_reset(void)
{
	struct swguard_task_row *row;

	preempt_disable_notrace();
	row = swguard_task_find(SWGUARD_PART_SYSCALL);
	if (row)
		row->syscall_ns = 0;
	preempt_enable_notrace();
}

int swguard_syscall_clock_get(struct swguard_syscall_table *wanted)
{
	int err;

	if (users++)
		return 0;
	err = swguard_task_part_get(SWGUARD_PART_SYSCALL);
	if (err)
		goto err_users;
	err = swguard_tracepoint_register("sched_process_fork", swguard_syscall_clock_fork, NULL);
	if (err)
		goto err_part;
	err = swguard_tracepoint_register("sys_enter", swguard_syscall_clock_enter, wanted);
	if (!err)
		return 0;

	swguard_tracepoint_unregister("sched_process_fork", swguard_syscall_clock_fork, NULL);
err_part:
	swguard_task_part_put(SWGUARD_PART_SYSCALL);
err_users:
	users--;
	return err;
}

void swguard_syscall_clock_put(struct swguard_syscall_table *wanted)
{
	if (--users)
		return;
	swguard_tracepoint_unregister("sys_enter", swguard_syscall_clock_enter, wanted);
	swguard_tracepoint_unregister("sched_process_fork", swguard_syscall_clock_fork, NULL);
	swguard_task_part_put(SWGUARD_PART_SYSCALL);
}
