/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in ftrace. */
#ifndef _SWGUARD_COMPAT_FTRACE_H
#define _SWGUARD_COMPAT_FTRACE_H

#include <linux/cpu.h>
#include <linux/ftrace.h>
#include <linux/smp.h>

#include "compat/kprobes.h"

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs		pt_regs
#define ftrace_get_regs(fregs)	(fregs)
#endif

/* Without DYNAMIC_FTRACE_WITH_ARGS, a callback gets the arguments only with all registers. */
#if !defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS)
#define SWGUARD_FTRACE_ARGS	(FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_SAVE_REGS_IF_SUPPORTED)
#define swguard_ftrace_argument(fregs, n)	swguard_regs_argument(ftrace_get_regs(fregs), n)
#elif defined(HAVE_FTRACE_REGS_ARGUMENT)
#define SWGUARD_FTRACE_ARGS	0
#define swguard_ftrace_argument(fregs, n)	ftrace_regs_get_argument(fregs, n)
#else
#define SWGUARD_FTRACE_ARGS	0
#define swguard_ftrace_argument(fregs, n)	swguard_regs_argument(&(fregs)->regs, n)
#endif

#if defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS) || defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define SWGUARD_FTRACE_HAS_ARGS	1
#else
#define SWGUARD_FTRACE_HAS_ARGS	0
#endif

/* As kernel_stack_pointer() and the macros of arch/stack.h, for a callback with arguments. */
#if defined(HAVE_FTRACE_REGS_STACK_POINTER)
#define swguard_ftrace_stack(fregs)	ftrace_regs_get_stack_pointer(fregs)
#elif defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS)
#define swguard_ftrace_stack(fregs)	kernel_stack_pointer(&(fregs)->regs)
#else
#define swguard_ftrace_stack(fregs)	kernel_stack_pointer(ftrace_get_regs(fregs))
#endif

#if defined(CONFIG_X86)
#define swguard_ftrace_key(fregs)	swguard_ftrace_stack(fregs)
#define swguard_ftrace_caller(fregs)	(*(unsigned long *)swguard_ftrace_stack(fregs))
#elif defined(CONFIG_ARM64) && defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS)
#ifndef arch_ftrace_regs
#define arch_ftrace_regs(fregs)		(fregs)
#endif
#define swguard_ftrace_key(fregs)	(arch_ftrace_regs(fregs)->fp)
#define swguard_ftrace_caller(fregs)	(arch_ftrace_regs(fregs)->lr)
#elif defined(CONFIG_ARM64)
#define swguard_ftrace_key(fregs)	(ftrace_get_regs(fregs)->regs[29])
#define swguard_ftrace_caller(fregs)	(ftrace_get_regs(fregs)->regs[30])
#else
#define swguard_ftrace_key(fregs)	((void)(fregs), ULONG_MAX)
#define swguard_ftrace_caller(...)	0UL
#endif

/*
 * ftrace's own recursion check would drop hits before we could count them. Older kernels apply it
 * unless the ops has FTRACE_OPS_FL_RECURSION_SAFE. Newer kernels apply it only on request.
 */
#ifdef HAVE_FTRACE_RECURSION_SAFE
#define SWGUARD_FTRACE_FLAGS	(SWGUARD_FTRACE_ARGS | FTRACE_OPS_FL_RECURSION_SAFE)
#else
#define SWGUARD_FTRACE_FLAGS	SWGUARD_FTRACE_ARGS
#endif

/*
 * Older kernels do not export ftrace_free_filter(). Resetting the filter frees it too, but
 * ftrace_set_filter() allocates a temporary hash, so we may have to wait for memory.
 */
#ifdef CONFIG_DYNAMIC_FTRACE
static inline void swguard_ftrace_free_filter(struct ftrace_ops *ops)
{
	while (ftrace_set_filter(ops, NULL, 0, true) == -ENOMEM)
		schedule_timeout_uninterruptible(1);
}
#endif

/* The newer call changes all the addresses or none. @reset must be 0 here. */
#if defined(CONFIG_DYNAMIC_FTRACE) && !defined(HAVE_FTRACE_SET_FILTER_IPS)
static inline int ftrace_set_filter_ips(struct ftrace_ops *ops, unsigned long *ips,
					unsigned int count, int remove, int reset)
{
	unsigned int done;
	int err = 0;

	for (done = 0; done < count; done++) {
		err = ftrace_set_filter_ip(ops, ips[done], remove, false);
		if (err)
			break;
	}
	while (err && done--)
		while (ftrace_set_filter_ip(ops, ips[done], !remove, false) == -ENOMEM)
			schedule_timeout_uninterruptible(1);
	return err;
}
#endif

/* Older kernels trace functions of the idle loop, where RCU is not watching. */
#if defined(HAVE_UNTRACED_IDLE) && defined(CONFIG_ARCH_WANTS_NO_INSTR)
#define swguard_ftrace_rcu_watching()	true
#define swguard_ftrace_synchronize()	synchronize_rcu()
#else
#define swguard_ftrace_rcu_watching()	rcu_is_watching()

static inline int swguard_ftrace_nothing(void *unused)
{
	return 0;
}

/*
 * Wait for each callback that has preemption off. RCU would not wait for one in the idle loop.
 * work_on_cpu() will not do: older kernels give all its callers one lockdep class, and a module may
 * take swguard_registry_mutex from such a work item.
 */
static inline void swguard_ftrace_synchronize(void)
{
	int cpu;

	synchronize_rcu();
	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_on_cpu(cpu, swguard_ftrace_nothing, NULL, false);
	cpus_read_unlock();
}
#endif

#endif /* _SWGUARD_COMPAT_FTRACE_H */
