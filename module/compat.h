/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels and architectures is settled here, by the
 * compile probes of compat/features.c. compat/test.h does the same for tests.
 */
#ifndef _SWGUARD_COMPAT_H
#define _SWGUARD_COMPAT_H

#include <linux/compat.h>
#include <linux/ftrace.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>
#include <linux/rcupdate.h>
#include <linux/string.h>
#include <linux/trace_events.h>
#include <asm/unistd.h>
#if defined(CONFIG_X86_64) && defined(CONFIG_IA32_EMULATION)
#include <asm/unistd_32_ia32.h>
#endif

/* This comes last, because in older kernels it does not include all that it needs. */
#include <linux/fault-inject.h>

#include "features.h"
#include "compat/enterprise.h"

#define SWGUARD_KCFI	(IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI))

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

/* A symbol namespace is written as a bare word in older kernels, and as a string in newer ones. */
#if !defined(HAVE_NAMESPACES)
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_GPL(symbol)
#define SWGUARD_IMPORT_INTERNAL()
#elif defined(HAVE_BARE_NAMESPACE)
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, SWGUARD_INTERNAL)
#define SWGUARD_IMPORT_INTERNAL()	MODULE_IMPORT_NS(SWGUARD_INTERNAL)
#else
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, "SWGUARD_INTERNAL")
#define SWGUARD_IMPORT_INTERNAL()	MODULE_IMPORT_NS("SWGUARD_INTERNAL")
#endif

/* Registers */

/*
 * x86's unwinder skips the frames below regs->sp, so swguard_regs_start_above() can hide our own
 * frames from a call chain. Other architectures unwind from the frame in which
 * perf_fetch_caller_regs() ran. That frame must still exist when the sample is taken, so there
 * a function that is marked __makes_regs is inlined into its caller.
 */
#ifdef CONFIG_X86
#define __makes_regs				noinline
#define swguard_frame()				((unsigned long)current_stack_pointer)
#define swguard_regs_start_above(regs, frame)	((regs)->sp = (frame))
#else
#define __makes_regs				__always_inline
#define swguard_frame()				0UL
#define swguard_regs_start_above(...)		do { } while (0)
#endif

/*
 * Before 5.16, the registers that x86-64 gives to a kretprobe's handler stop short of ss. That
 * member then lies in the caller's frame, where it is harmless to read but can be poisoned.
 */
static __always_inline void swguard_regs_copy(struct pt_regs *to, const struct pt_regs *from)
{
#if defined(CONFIG_X86_64) && defined(CONFIG_KASAN)
	__builtin_memcpy(to, from, offsetof(struct pt_regs, ss));
	((unsigned long *)(to + 1))[-1] = READ_ONCE_NOCHECK(((unsigned long *)(from + 1))[-1]);
#else
	*to = *from;
#endif
}

/* Whether a system-call number in the native range belongs to another ABI. */
#if defined(CONFIG_X86_64) && defined(CONFIG_COMPAT)
#define swguard_in_foreign_syscall()	in_ia32_syscall()	/* x32 is out of range */
#else
#define swguard_in_foreign_syscall()	in_compat_syscall()
#endif

/* Whether sys_enter and sys_exit see the call's number as an int, which is narrower than a long. */
#if (defined(CONFIG_X86_64) && defined(CONFIG_GENERIC_ENTRY)) || defined(CONFIG_ARM64)
#define SWGUARD_SYSCALL_NR_IS_NARROW	1
#else
#define SWGUARD_SYSCALL_NR_IS_NARROW	0
#endif

static inline bool swguard_syscall_is_sigreturn(long nr)
{
#ifdef __NR_sigreturn
	if (nr == __NR_sigreturn)
		return true;
#endif
	return nr == __NR_rt_sigreturn;
}

/*
 * Whether a system call that is returning has replaced the registers that held its arguments. An
 * exec that succeeds does so, and so does a sigreturn, which returns as call number -1.
 */
static __always_inline bool swguard_syscall_lost_args(long nr, long ret)
{
#if defined(CONFIG_X86_64) && defined(CONFIG_IA32_EMULATION)
	if (in_ia32_syscall())
		return nr < 0 || (!ret && nr == __NR_ia32_execve);
#endif
	return nr < 0 || (!ret && (nr == __NR_execve || nr == __NR_execveat));
}

/* Trace events */

/*
 * Whether a probe can have a trace event of its own. A compile probe cannot see exports, but
 * trace_add_event_call() was exported for TRACE_CUSTOM_EVENT(). perf is needed by
 * fields/event_mutex.c, and kprobe events by swguard_clear_stale_traces().
 */
#if defined(HAVE_CUSTOM_EVENTS) && defined(CONFIG_PERF_EVENTS) && defined(CONFIG_KPROBE_EVENTS)
#define SWGUARD_CAN_ADD_EVENTS	1

/*
 * An eprobe would keep a pointer to our event without telling us, and so outlive it. The kernel
 * puts no eprobe on an event that has this flag, and uses the flag for nothing else.
 */
#define SWGUARD_EVENT_FL_NO_EPROBE	TRACE_EVENT_FL_EPROBE

/*
 * Clear the trace buffers that the removal of an event has marked: see fields/printer.c. The kernel
 * exports no call for that, but does it after any attempt to delete a kprobe event. No kprobe event
 * can have the name below, because our static event has it.
 */
#define swguard_clear_stale_traces()	((void)kprobe_event_delete("swguard/swguard_hit"))
#else
#define SWGUARD_CAN_ADD_EVENTS		0
#define SWGUARD_EVENT_FL_NO_EPROBE	0
#define swguard_clear_stale_traces()	do { } while (0)
#define trace_add_event_call(...)	(-EOPNOTSUPP)
#define trace_remove_event_call(...)	(-EOPNOTSUPP)
#endif

/*
 * Stay in a tracepoint's read section until the end of the scope. The caller has preemption off,
 * which is all that it takes on kernels whose tracepoints do not use SRCU.
 */
#ifdef HAVE_TRACEPOINT_SRCU_FAST
#define swguard_tracepoint_read_scope()	guard(srcu_fast_notrace)(&tracepoint_srcu)
#else
#define swguard_tracepoint_read_scope()	do { } while (0)
#endif

/* How many arguments a tracepoint has, or INT_MAX. Only a module says, and only for BPF's sake. */
static inline int swguard_tracepoint_nr_args(struct module *mod, struct tracepoint *tracepoint)
{
#if defined(CONFIG_MODULES) && defined(CONFIG_BPF_EVENTS)
	unsigned int i;

	for (i = 0; mod && i < mod->num_bpf_raw_events; i++)
		if (mod->bpf_raw_events[i].tp == tracepoint)
			return mod->bpf_raw_events[i].num_args;
#endif
	return INT_MAX;
}

/* ftrace */

/* The size of the endbr or bti with which a function may begin. */
#define SWGUARD_LANDING_PAD	4

/*
 * The offsets in a function at which to ask ftrace for its call site. Older kernels need
 * the site's first byte. Newer kernels take any byte of the site, but for offset 0 they
 * search up to the next symbol, and so can find the site of an overridden weak function.
 * On x86, byte 4 is in the site both with and without a landing pad.
 */
#define SWGUARD_FTRACE_SITE_STEP	4
#if defined(CONFIG_ARM64)
#define SWGUARD_FTRACE_SITE_FIRST	4
#define SWGUARD_FTRACE_SITE_LAST	8
#elif defined(CONFIG_X86) && defined(HAVE_FTRACE_SET_FILTER_IPS)
#define SWGUARD_FTRACE_SITE_FIRST	4
#define SWGUARD_FTRACE_SITE_LAST	4
#else
#define SWGUARD_FTRACE_SITE_FIRST	0
#define SWGUARD_FTRACE_SITE_LAST	0
#endif

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs		pt_regs
#define ftrace_get_regs(fregs)	(fregs)
#endif

/*
 * Without DYNAMIC_FTRACE_WITH_ARGS, a callback sees the arguments only if all
 * registers are saved.
 */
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

/*
 * ftrace's own recursion check would drop hits before we could count them. Older kernels apply
 * it unless the ops has FTRACE_OPS_FL_RECURSION_SAFE. Newer kernels apply it only on request.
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
#else
#define swguard_ftrace_rcu_watching()	rcu_is_watching()
#endif

/* Under kCFI, a tracepoint is caught by ftrace in its stub: see sources/tracepoint_stub.c. */
#if defined(HAVE_PROBESTUB) && defined(CONFIG_DYNAMIC_FTRACE)
#define SWGUARD_CAN_HOOK_STUBS		(SWGUARD_KCFI && SWGUARD_FTRACE_HAS_ARGS)
#define swguard_probestub(tracepoint)	((tracepoint)->probestub)
#else
#define SWGUARD_CAN_HOOK_STUBS		0
#define swguard_probestub(...)		NULL
#endif

/*
 * Whether an indirect call of a function would trap. With IBT, the kernel seals each function whose
 * address objtool has not seen taken, and for some time from 6.13 that included every probestub.
 * A function that can be called has an endbr at its entry, or under FineIBT in its preamble.
 */
static inline bool swguard_function_is_sealed(const void *function)
{
#ifdef CONFIG_X86_KERNEL_IBT
	const int preamble = 16;

	return *(const u32 *)function != gen_endbr() &&
	       *(const u32 *)(function - preamble) != gen_endbr();
#else
	return false;
#endif
}

/*
 * As swguard_frame(), for a call chain that begins at the caller of a traced function. With frame
 * pointers, ftrace's trampoline makes up a frame for that call, four words down the stack.
 */
#if defined(CONFIG_X86_64) && defined(HAVE_PROBESTUB)
#define swguard_ftrace_callers_frame(fregs)		\
	(ftrace_regs_get_stack_pointer(fregs) -		\
	 (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ? 4 * sizeof(long) : 0))
#else
#define swguard_ftrace_callers_frame(...)	0UL
#endif

/* kprobes */

/* For a function that ftrace can trace: whether a kprobe at this offset runs from its call site. */
static inline bool swguard_kprobe_uses_ftrace(unsigned long function, unsigned long offset)
{
	return IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) &&
	       (!offset || (IS_ENABLED(CONFIG_X86_KERNEL_IBT) && offset == SWGUARD_LANDING_PAD));
}

#ifndef HAVE_GET_KRETPROBE
#define get_kretprobe(ri)		((ri)->rp)
#endif

/*
 * The address that the probed function returns to. If the function has two kretprobes, or
 * tail-calls a function that has a kretprobe, the address that a rethook saved can be the
 * trampoline's. The trampoline puts the real address in the registers before any handler runs.
 */
#ifdef CONFIG_KRETPROBES
static __always_inline unsigned long swguard_kretprobe_caller(struct kretprobe_instance *call,
							      struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return instruction_pointer(regs);
#else
	return (unsigned long)call->ret_addr;
#endif
}
#endif

/* x86's unwinders before 5.11 warn if they are started in a kretprobe's handler. */
#ifdef HAVE_GET_KRETPROBE
#define SWGUARD_CAN_UNWIND_KRETPROBE	1
#else
#define SWGUARD_CAN_UNWIND_KRETPROBE	0
#endif

/* perf */

/* Whether the kernel has the drivers of Intel's PEBS and of AMD's IBS. */
#define SWGUARD_HAS_PEBS	IS_ENABLED(CONFIG_CPU_SUP_INTEL)
#define SWGUARD_HAS_IBS	(IS_ENABLED(CONFIG_CPU_SUP_AMD) && IS_ENABLED(CONFIG_X86_LOCAL_APIC))

#ifdef CONFIG_PERF_EVENTS

static inline bool swguard_attr_has_extra_config(const struct perf_event_attr *attr)
{
	u64 extra = attr->config2;

#ifdef HAVE_PERF_CONFIG3
	extra |= attr->config3;
#endif
#ifdef HAVE_PERF_CONFIG4
	extra |= attr->config4;
#endif
	return extra;
}

static __always_inline bool swguard_event_has_bpf(const struct perf_event *event)
{
#ifdef CONFIG_BPF_SYSCALL
	return READ_ONCE(event->prog);
#else
	return false;
#endif
}

/*
 * Returns the word that perf keeps non-zero while the task_work for a sample's SIGTRAP is queued.
 * Returns NULL if the event has no attr.sigtrap, or the kernel does not send it by task_work.
 */
static __always_inline unsigned int *swguard_event_sigtrap_lock(struct perf_event *event)
{
#ifdef HAVE_PERF_PENDING_WORK
	if (event->attr.sigtrap)
		return &event->pending_work;
#endif
	return NULL;
}

/*
 * When newer kernels throttle a group's leader, they stop every member of the group. They first
 * set each member's hw.interrupts to MAX_INTERRUPTS, which is private to kernel/events/core.c.
 */
static __always_inline bool swguard_event_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/*
 * In older kernels, a task's perf context keeps a pointer to the PMU whose event created the
 * context. If that were our PMU, the task would oops on exit after swguard has unloaded. So we
 * first open and close an event of the built-in software PMU, which creates the context.
 */
static inline int swguard_prime_task_context(struct task_struct *task)
{
#ifdef HAVE_PERF_CONTEXT_PMU
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);

	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	perf_event_release_kernel(dummy);
#endif
	return 0;
}

#endif /* CONFIG_PERF_EVENTS */

#endif /* _SWGUARD_COMPAT_H */
