/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The headers in compat/ make an old kernel look like a new one, by the compile probes of
 * features.c. This one has the core interfaces. "Older" here can mean an enterprise 4.18.
 */
#ifndef _SWGUARD_COMPAT_BASE_H
#define _SWGUARD_COMPAT_BASE_H

#include <linux/debugfs.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/security.h>
#include <uapi/linux/sched/types.h>
#include <asm/syscall.h>

/* This comes last, because in older kernels it does not include all that it needs. */
#include <linux/fault-inject.h>

#include "features.h"

#define SWGUARD_KCFI	(IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI))

/* What the arguments of list_sort()'s comparison are qualified with. */
#ifdef HAVE_LIST_CMP_FUNC
#define SWGUARD_LIST_SORT_CONST	const
#else
#define SWGUARD_LIST_SORT_CONST
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef IRQ_WORK_INIT
#define IRQ_WORK_INIT(fn)	((struct irq_work){ .func = (fn) })
#define IRQ_WORK_INIT_LAZY(fn) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_LAZY), .func = (fn) })
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(fn) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (fn) })
#endif

#ifndef task_is_running
#define task_is_running(task)	(READ_ONCE((task)->state) == TASK_RUNNING)
#endif

#ifdef HAVE_SYSCALL_ARGUMENT_RANGE
#define syscall_get_arguments(task, regs, args)	syscall_get_arguments(task, regs, 0, 6, args)
#endif

#ifndef HAVE_TASKLET_SETUP
#define tasklet_setup(tasklet, callback) \
	tasklet_init(tasklet, (void *)(callback), (unsigned long)(tasklet))
#endif

#ifndef HAVE_SCHED_SET_FIFO
#define sched_set_fifo(task) \
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ MAX_RT_PRIO / 2 })
#define sched_set_fifo_low(task) \
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ 1 })

static inline void sched_set_normal(struct task_struct *task, int nice)
{
	sched_setscheduler_nocheck(task, SCHED_NORMAL, &(struct sched_param){ 0 });
	set_user_nice(task, nice);
}
#endif

/* The lockdown of an older kernel has only the level "integrity", which denies none of these. */
#ifndef HAVE_LOCKDOWN_REASONS
enum lockdown_reason { LOCKDOWN_NONE, LOCKDOWN_KPROBES, LOCKDOWN_PERF, LOCKDOWN_TRACEFS };

static inline int security_locked_down(enum lockdown_reason reason)
{
	return 0;
}
#endif

#ifdef HAVE_SEPARATE_DEBUGFS_RECURSIVE
#define debugfs_remove	debugfs_remove_recursive
#endif

/* Older kernels return NULL if they cannot make a file in debugfs. */
static inline int swguard_debugfs_error(struct dentry *dentry)
{
	return dentry ? PTR_ERR_OR_ZERO(dentry) : -ENOMEM;
}

#endif /* _SWGUARD_COMPAT_BASE_H */
