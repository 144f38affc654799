// SPDX-License-Identifier: GPL-2.0
/* The benchmark's kernel side: loops around guards, and hooks that do nothing. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <swguard/swguard.h>

#include "bench_abi.h"
#include "compat/test.h"

static DEFINE_SWGUARD(guard);
static struct swguard_probe *probe, *extra[1000];
static unsigned long nr_extra;

/* The barrier stands for the holder's work. A refusal leaves the loop, so it costs no count. */
#define DEFINE_LOOP(name, get, put)			\
static noinline long name(long n)			\
{							\
	long left;					\
							\
	for (left = n; left; left--) {			\
		int rctx = (get);			\
							\
		if (unlikely(rctx < 0))			\
			break;				\
		barrier();				\
		put;					\
	}						\
	return n - left;				\
}

static __always_inline int in_scope(void)
{
	SWGUARD_SCOPED(rctx, &guard);

	if (rctx < 0)
		return -1;
	barrier();
	return 0;
}

DEFINE_LOOP(loop_empty, 0, barrier())
DEFINE_LOOP(loop_guard, swguard_get(&guard), swguard_put(&guard, rctx))
DEFINE_LOOP(loop_scoped, in_scope(), barrier())
DEFINE_LOOP(loop_watched, swguard_get_watched(&guard, probe), swguard_put(&guard, rctx))
DEFINE_LOOP(loop_shared, swguard_get_recursion_context(), swguard_put_recursion_context(rctx))
DEFINE_LOOP(loop_shared_for, swguard_get_recursion_context_for(probe),
	    swguard_put_recursion_context(rctx))
DEFINE_LOOP(loop_exports, (swguard_get_recursion_context)(), (swguard_put_recursion_context)(rctx))
DEFINE_LOOP(loop_ftrace, swguard_ftrace_lock(), swguard_ftrace_unlock(rctx))
DEFINE_LOOP(loop_emit, swguard_emit(probe, NULL, 0) ? 0 : -1, barrier())
DEFINE_LOOP(loop_refused, swguard_emit(probe, NULL, 0) ? -1 : 0, barrier())

static long loop_refused_under_hold(long n)
{
	int rctx = swguard_get_recursion_context();

	if (rctx < 0)
		return 0;
	n = loop_refused(n);
	swguard_put_recursion_context(rctx);
	return n;
}

/* Calls itself @n times from one open call. The pointer keeps the compiler from seeing that. */
static noinline long swg_bench_reenter(long n)
{
	static long (*self)(long n) = swg_bench_reenter;
	long (*call)(long n) = self, left;

	OPTIMIZER_HIDE_VAR(call);
	for (left = n; left; left--)
		call(0);
	return n;
}

static void empty_syscall(void *data, struct pt_regs *regs, long nr)
{
}

static int empty_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	return 0;
}

static int empty_kretprobe(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return 0;
}

static void empty_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			   struct ftrace_regs *fregs)
{
}

static void hook_syscall(struct tracepoint *tracepoint, void *on)
{
	if (strcmp(tracepoint->name, "sys_enter"))
		return;
	if (on)
		tracepoint_probe_register(tracepoint, empty_syscall, NULL);
	else
		tracepoint_probe_unregister(tracepoint, empty_syscall, NULL);
	tracepoint_synchronize_unregister();
}

static int hook_kprobe(bool on)
{
	static struct kprobe kprobe;

	if (!on) {
		unregister_kprobe(&kprobe);
		return 0;
	}
	kprobe = (struct kprobe){ .symbol_name = BENCH_FUNCTION, .pre_handler = empty_kprobe };
	return register_kprobe(&kprobe);
}

static int hook_kretprobe(bool on)
{
	static struct kretprobe kretprobe;

	if (!on) {
		unregister_kretprobe(&kretprobe);
		return 0;
	}
	kretprobe =
		(struct kretprobe){ .kp.symbol_name = BENCH_FUNCTION, .handler = empty_kretprobe };
	return register_kretprobe(&kretprobe);
}

static int hook_function(bool on)
{
	static struct ftrace_ops ops = { .func = empty_function, .flags = SWGUARD_FTRACE_FLAGS };
	char name[] = BENCH_FUNCTION;

	if (!on)
		return unregister_ftrace_function(&ops);
	return ftrace_set_filter(&ops, name, strlen(name), true) ?: register_ftrace_function(&ops);
}

static int create_probes(unsigned long wanted)
{
	char name[32];

	if (wanted > ARRAY_SIZE(extra))
		return -EINVAL;
	while (nr_extra > wanted)
		swguard_probe_destroy(extra[--nr_extra]);
	for (; nr_extra < wanted; nr_extra++) {
		snprintf(name, sizeof(name), "extra%lu", nr_extra);
		extra[nr_extra] = swguard_probe_create(name);
		if (IS_ERR(extra[nr_extra]))
			return PTR_ERR(extra[nr_extra]);
	}
	return 0;
}

static long bench_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	switch (command) {
	case LOOP_EMPTY:
		return loop_empty(arg);
	case LOOP_GUARD:
		return loop_guard(arg);
	case LOOP_SCOPED:
		return loop_scoped(arg);
	case LOOP_WATCHED:
		return loop_watched(arg);
	case LOOP_SHARED:
		return loop_shared(arg);
	case LOOP_SHARED_FOR:
		return loop_shared_for(arg);
	case LOOP_EXPORTS:
		return loop_exports(arg);
	case LOOP_FTRACE:
		return loop_ftrace(arg);
	case LOOP_EMIT:
		return loop_emit(arg);
	case LOOP_REFUSED:
		return loop_refused_under_hold(arg);
	case LOOP_REENTER:
		return swg_bench_reenter(arg);
	case HOOK_SYSCALL:
		for_each_kernel_tracepoint(hook_syscall, (void *)arg);
		return 0;
	case HOOK_KPROBE:
		return hook_kprobe(arg);
	case HOOK_KRETPROBE:
		return hook_kretprobe(arg);
	case HOOK_FUNCTION:
		return hook_function(arg);
	case CREATE_PROBES:
		return create_probes(arg);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations bench_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = bench_ioctl,
};

/* There is no exit: a hook may still be in place when the benchmark's guest ends. */
static int __init bench_init(void)
{
	probe = swguard_probe_create("bench");
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	debugfs_create_file_unsafe("swg_bench", 0600, NULL, NULL, &bench_fops);
	return 0;
}
module_init(bench_init);

MODULE_DESCRIPTION("The kernel side of swguard's benchmark");
MODULE_LICENSE("GPL");
