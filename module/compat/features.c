// SPDX-License-Identifier: GPL-2.0
/*
 * Vendors backport interfaces, so a version number proves nothing. Each block is compiled on its
 * own, and TRY_X becomes HAVE_X in features.h if it compiles.
 */

#ifdef TRY_BASELINE
#include <linux/cpuidle.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/trace_events.h>
#endif

/* What swguard cannot do without, and has no stand-in for. */
#ifdef TRY_NEW_ENOUGH
#include <linux/capability.h>
#include <linux/ftrace.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>
bool try(char *byte)
{
	/* Nothing races with this read, which only has to compile. */
	return perfmon_capable() && data_race(*byte) && copy_from_kernel_nofault(byte, byte, 1);
}
#endif

#ifdef TRY_BARE_NAMESPACE
#include <linux/module.h>
MODULE_IMPORT_NS(ANY);
#endif

#ifdef TRY_FTRACE_REGS
#include <linux/ftrace.h>
struct pt_regs *try(struct ftrace_regs *fregs)
{
	return ftrace_get_regs(fregs);
}
#endif

#ifdef TRY_FTRACE_REGS_ARGUMENT
#include <linux/ftrace.h>
unsigned long try(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_argument(fregs, 0);
}
#endif

#ifdef TRY_FTRACE_RECURSION_SAFE
#include <linux/ftrace.h>
int try = FTRACE_OPS_FL_RECURSION_SAFE;
#endif

#ifdef TRY_FTRACE_RECURSION_LOCK
#include <linux/ftrace.h>
int try(void)
{
	return ftrace_test_recursion_trylock(0, 0);
}
#endif

#ifdef TRY_FTRACE_SET_FILTER_IPS
#include <linux/ftrace.h>
int try(struct ftrace_ops *ops)
{
	return ftrace_set_filter_ips(ops, NULL, 0, 0, 0);
}
#endif

#ifdef TRY_UNTRACED_IDLE
#include <linux/cpuidle.h>
void (*try)(void) = ct_cpuidle_enter;
#endif

#ifdef TRY_GET_KRETPROBE
#include <linux/kprobes.h>
void *try = get_kretprobe;
#endif

#ifdef TRY_CUSTOM_EVENTS
#include <linux/trace_events.h>
int try = TRACE_EVENT_FL_CUSTOM;
#endif

#ifdef TRY_PERF_PENDING_WORK
#include <linux/perf_event.h>
int try = offsetof(struct perf_event, pending_work);
#endif

#ifdef TRY_PERF_PENDING_SIGTRAP
#include <linux/perf_event.h>
int try = offsetof(struct perf_event, pending_sigtrap);
#endif

#ifdef TRY_PERF_DIRECT
#include <linux/perf_event.h>
int try(struct perf_event *event)
{
	return (*this_cpu_ptr(event->pmu->cpu_pmu_context))->pmu_disable_count;
}
#endif

#ifdef TRY_PERF_SAVE_RAW
#include <linux/perf_event.h>
void try(struct perf_sample_data *data, struct perf_raw_record *raw)
{
	perf_sample_save_raw_data(data, raw);
}
#endif

#ifdef TRY_PERF_SAVE_RAW_FOR_EVENT
#include <linux/perf_event.h>
void try(struct perf_event *event, struct perf_sample_data *data, struct perf_raw_record *raw)
{
	perf_sample_save_raw_data(data, event, raw);
}
#endif

#ifdef TRY_PERF_SAMPLE_FLAGS
#include <linux/perf_event.h>
int try = offsetof(struct perf_sample_data, sample_flags);
#endif

#ifdef TRY_PERF_CONTEXT_PMU
#include <linux/perf_event.h>
int try = offsetof(struct perf_event_context, pmu);
#endif

#ifdef TRY_PERF_CONFIG3
#include <uapi/linux/perf_event.h>
int try = __builtin_offsetof(struct perf_event_attr, config3);
#endif

#ifdef TRY_PERF_CONFIG4
#include <uapi/linux/perf_event.h>
int try = __builtin_offsetof(struct perf_event_attr, config4);
#endif

#ifdef TRY_HRTIMER_SETUP
#include <linux/hrtimer.h>
void *try = hrtimer_setup;
#endif

#ifdef TRY_PROBESTUB
#include <linux/tracepoint.h>
int try = offsetof(struct tracepoint, probestub);
#endif

#ifdef TRY_NAMESPACES
#include <linux/module.h>
#ifndef MODULE_IMPORT_NS
#error
#endif
#endif

#ifdef TRY_GET_EVENT_FILE
#include <linux/trace_events.h>
void *try = trace_get_event_file;
#endif

#ifdef TRY_EVENTFS
#include <linux/trace_events.h>
size_t try = offsetof(struct trace_event_file, ei);
#endif

#ifdef TRY_EVENT_BUFFER_REGS
#include <linux/trace_events.h>
int try = offsetof(struct trace_event_buffer, regs);
#endif

#ifdef TRY_LOCKDOWN_REASONS
#include <linux/security.h>
int try = LOCKDOWN_TRACEFS;
#endif

#ifdef TRY_SYSCALL_ARGUMENT_RANGE
#include <linux/ptrace.h>
#include <asm/syscall.h>
void try(struct pt_regs *regs, unsigned long *args)
{
	syscall_get_arguments(current, regs, 0, 6, args);
}
#endif

#ifdef TRY_TRACEPOINT_PTR
#include <linux/tracepoint.h>
tracepoint_ptr_t *try;
#endif

#ifdef TRY_TASKLET_SETUP
#include <linux/interrupt.h>
void *try = tasklet_setup;
#endif

#ifdef TRY_USER_NOFAULT
#include <linux/uaccess.h>
void *try = copy_from_user_nofault;
#endif

#ifdef TRY_FIELDS_ARRAY
#include <linux/trace_events.h>
int try = offsetof(struct trace_event_class, fields_array);
#endif

#ifdef TRY_SYMBOL_TYPETAB
#include <linux/module.h>
int try = offsetof(struct mod_kallsyms, typetab);
#endif

#ifdef TRY_SYMBOL_VALUE
#include <linux/module.h>
void *try = kallsyms_symbol_value;
#endif

#ifdef TRY_SEPARATE_DEBUGFS_RECURSIVE
#include <linux/debugfs.h>
#undef debugfs_remove_recursive
void *try = debugfs_remove_recursive;
#endif

/* This came with letting a notifier fail a module's load. */
#ifdef TRY_ROBUST_NOTIFIERS
#include <linux/notifier.h>
void *try = blocking_notifier_call_chain_robust;
#endif

/* Before it had either of these, the kernel counted every call in an NMI as missed. */
#ifdef TRY_KRETPROBE_IN_NMI
#include <linux/kprobes.h>
#ifndef CONFIG_KRETPROBE_ON_RETHOOK
void *try = __kretprobe_trampoline_handler;
#endif
#endif

#ifdef TRY_MODULE_KPROBES_TEXT
#include <linux/module.h>
int try = offsetof(struct module, kprobes_text_start);
#endif

#ifdef TRY_TRACEPOINT_SRCU_FAST
#include <linux/tracepoint.h>
void try(void)
{
	guard(srcu_fast_notrace)(&tracepoint_srcu);
}
#endif

/* x86's breakpoint handler used this, until it began to enter as an NMI does. */
#ifdef TRY_IST_ENTER
#include <linux/ptrace.h>
#include <asm/traps.h>
void *try = ist_enter;
#endif

#ifdef TRY_GRAPH_RETP
#include <linux/ftrace.h>
int try = offsetof(struct ftrace_ret_stack, retp);
#endif

#ifdef TRY_SCHED_SET_FIFO
#include <linux/sched.h>
void *try = sched_set_fifo;
#endif

#ifdef TRY_TASK_KUNIT_TEST
#include <linux/sched.h>
int try = offsetof(struct task_struct, kunit_test);
#endif

#ifdef TRY_KMSG_DUMP_ITER
#include <linux/kmsg_dump.h>
struct kmsg_dump_iter try = { };
#endif

#ifdef TRY_KMSG_DUMPER_ITER
#include <linux/kmsg_dump.h>
struct kmsg_dumper_iter try = { };
#endif

#ifdef TRY_PANIC_NOTIFIER_HEADER
#include <linux/panic_notifier.h>
void *try = &panic_notifier_list;
#endif

#ifdef TRY_FILE_OPEN_ROOT_MNT
#include <linux/fs.h>
void *try = file_open_root_mnt;
#endif

#ifdef TRY_TRACEPOINT_ITERATOR
#include <linux/tracepoint.h>
int try = offsetof(struct tracepoint, iterator);
#endif

#ifdef TRY_FTRACE_REGS_STACK_POINTER
#include <linux/ftrace.h>
unsigned long try(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_stack_pointer(fregs);
}
#endif

#ifdef TRY_LIST_CMP_FUNC
#include <linux/list_sort.h>
list_cmp_func_t try;
#endif

/* Before they emulated instructions, x86's kprobes stepped over them with the trap flag. */
#ifdef TRY_KPROBES_WITHOUT_TRAP_FLAG
#include <linux/kprobes.h>
#if defined(CONFIG_X86) && defined(CONFIG_KPROBES)
int try = offsetof(struct arch_specific_insn, emulate_op);
#endif
#endif

/* For scripts/lib/btf.sh. */
#ifdef TRY_BTF_ENUM64
#include <uapi/linux/btf.h>
int try = BTF_KIND_ENUM64;
#endif
