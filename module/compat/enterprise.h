/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Interfaces that Linux 5.10 has, and that an enterprise kernel on an older base can lack. Part of
 * compat.h.
 */
#ifndef _SWGUARD_COMPAT_ENTERPRISE_H
#define _SWGUARD_COMPAT_ENTERPRISE_H

#include <linux/debugfs.h>
#include <linux/interrupt.h>
#include <linux/security.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <uapi/linux/sched/types.h>
#include <asm/syscall.h>

/* The lockdown of such a kernel has only the level "integrity", which denies none of these. */
#ifndef HAVE_LOCKDOWN_REASONS
enum lockdown_reason { LOCKDOWN_NONE, LOCKDOWN_KPROBES, LOCKDOWN_PERF, LOCKDOWN_TRACEFS };

static inline int security_locked_down(enum lockdown_reason reason)
{
	return 0;
}
#endif

#ifdef HAVE_SYSCALL_ARGUMENT_RANGE
#define syscall_get_arguments(task, regs, args)	syscall_get_arguments(task, regs, 0, 6, args)
#endif

#ifndef HAVE_TRACEPOINT_PTR
#define tracepoint_ptr_t		struct tracepoint * const
#define tracepoint_ptr_deref(pointer)	(*(pointer))
#endif

#ifndef HAVE_TASKLET_SETUP
#define tasklet_setup(tasklet, callback) \
	tasklet_init(tasklet, (void *)(callback), (unsigned long)(tasklet))
#endif

#ifndef HAVE_SCHED_SET_FIFO
#define sched_set_fifo(task) \
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ MAX_RT_PRIO / 2 })
#endif

/* Without the registers, the call chain of an entry in tracefs begins with our own frames. */
#ifdef HAVE_EVENT_BUFFER_REGS
#define swguard_event_buffer_set_regs(buffer, value)	((buffer)->regs = (value))
#else
#define swguard_event_buffer_set_regs(buffer, value)	((void)(buffer), (void)(value))
#endif

/* Have the kernel call @definer for the fields of the events of @class. */
#ifdef HAVE_FIELDS_ARRAY
#define swguard_event_class_set_definer(class, definer)				\
do {										\
	static struct trace_event_fields definers[] = {				\
		{ .type = TRACE_FUNCTION_TYPE, .define_fields = (definer) },	\
		{ }								\
	};									\
										\
	(class)->fields_array = definers;					\
} while (0)
#else
#define swguard_event_class_set_definer(class, definer)	((class)->define_fields = (definer))
#endif

/*
 * The letter that kallsyms has for symbol @i of a module, and whether that is a function. Older
 * kernels write the letter over the ELF type, and then only its size tells a function from a label.
 */
#ifdef HAVE_SYMBOL_TYPETAB
#define swguard_elf_letter(table, i)		((table)->typetab[i])
#define swguard_elf_is_function(table, i) \
	(ELF_ST_TYPE((table)->symtab[i].st_info) == STT_FUNC)
#else
#define swguard_elf_letter(table, i)		((table)->symtab[i].st_info)
#define swguard_elf_is_function(table, i) \
	((table)->symtab[i].st_size && strchr("tTwW", swguard_elf_letter(table, i)))
#endif

#ifndef HAVE_SYMBOL_VALUE
#define kallsyms_symbol_value(symbol)	((symbol)->st_value)
#endif

#ifdef HAVE_SEPARATE_DEBUGFS_RECURSIVE
#define debugfs_remove	debugfs_remove_recursive
#endif

/* Older kernels return NULL if they cannot make a file in debugfs. */
static inline int swguard_debugfs_error(struct dentry *dentry)
{
	return dentry ? PTR_ERR_OR_ZERO(dentry) : -ENOMEM;
}

/* Whether kprobes stays out of a module's .kprobes.text, and so out of our hit path. */
#ifdef HAVE_MODULE_KPROBES_TEXT
#define SWGUARD_HIT_PATH_IS_BLACKLISTED	1
#else
#define SWGUARD_HIT_PATH_IS_BLACKLISTED	0
#endif

/* Whether an error from a MODULE_STATE_COMING notifier fails the load. If not, it is ignored. */
#ifdef HAVE_ROBUST_NOTIFIERS
#define SWGUARD_CAN_FAIL_A_LOAD	1
#else
#define SWGUARD_CAN_FAIL_A_LOAD	0
#endif

/*
 * On x86-64, the older probe_kernel_read() tries any address. It warns of one that is not
 * canonical, and can oops in the vsyscall page. It reads user space too, and has to, because
 * probe_user_read() warns whenever it is called in an interrupt.
 */
#if !defined(HAVE_USER_NOFAULT) && defined(CONFIG_X86_64)
#undef copy_from_kernel_nofault
static __always_inline long copy_from_kernel_nofault(void *to, const void *from, size_t size)
{
	unsigned long addr = (unsigned long)from;

	if (addr < -BIT(__VIRTUAL_MASK_SHIFT) || (addr & PAGE_MASK) == VSYSCALL_ADDR)
		return -ERANGE;
	return probe_kernel_read(to, from, size);
}

static __always_inline long copy_from_user_nofault(void *to, const void __user *from, size_t size)
{
	if ((unsigned long)from > TASK_SIZE_MAX - size)
		return -EFAULT;
	return probe_kernel_read(to, (const void __force *)from, size);
}
#elif !defined(HAVE_USER_NOFAULT)
#define copy_from_user_nofault	probe_user_read
#endif

#if defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define swguard_regs_argument(regs, n)	regs_get_kernel_argument(regs, n)
#elif defined(CONFIG_X86_64)
/* At a function's entry, the stack has the return address and then the seventh argument. */
static __always_inline unsigned long swguard_regs_argument(struct pt_regs *regs, unsigned int n)
{
	switch (n) {
	case 0: return regs->di;
	case 1: return regs->si;
	case 2: return regs->dx;
	case 3: return regs->cx;
	case 4: return regs->r8;
	case 5: return regs->r9;
	default: return regs_get_kernel_stack_nth(regs, n - 5);
	}
}
#elif defined(CONFIG_ARM64)
#define swguard_regs_argument(pt_regs, n)	((pt_regs)->regs[n])
#else
#define swguard_regs_argument(...)	0UL
#endif

#endif /* _SWGUARD_COMPAT_ENTERPRISE_H */
