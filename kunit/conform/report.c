// SPDX-License-Identifier: GPL-2.0
/* Measures how this kernel runs handlers, and logs a line for each finding as it loads. */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include <swguard/kunit.h>

#include "compat/test.h"

#define report(what, finding)	pr_info("report|%s|%s\n", what, finding)

static const char * const level_names[] = { "task", "softirq", "hardirq", "NMI" };
static const char *seen;

static void note_levels(void *preempt_count_says)
{
	seen = level_names[__swguard_level()];
	*(bool *)preempt_count_says = preempt_count() & SOFTIRQ_OFFSET;
}

static void report_softirq(void)
{
	bool in_count = false;

	seen = "unavailable";
	swguard_run_at(SWGUARD_SOFTIRQ, note_levels, &in_count);
	report("level in a softirq", seen);
	report("a softirq shows in preempt_count()", in_count ? "yes" : "no");
}

#ifdef CONFIG_TRACEPOINTS
static struct task_struct *subject;

static void note_preemption(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT))
		seen = "no: the kernel never preempts";
	else
		seen = preemptible() ? "yes" : "no";
}

static void on_free(void *data, unsigned long call_site, const void *object)
{
	if (current == subject && in_task() && object == data)
		note_preemption();
}

static void on_call(void *data, struct pt_regs *regs, long nr)
{
	note_preemption();
}

struct hook {
	const char *name;
	struct tracepoint *tracepoint;
};

static void find_hook(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static void free_object(void *object)
{
	kfree(object);
}

/* scripts/conform keeps a process making system calls meanwhile. */
static void await_call(void *unused)
{
	int tries = 200;

	while (!strcmp(READ_ONCE(seen), "unavailable") && tries--)
		msleep(20);
}

static void report_hook(const char *what, const char *name, void *callback,
			void (*provoke)(void *data), void *data)
{
	struct hook hook = { name };

	seen = "unavailable";
	subject = current;
	for_each_kernel_tracepoint(find_hook, &hook);
	if (hook.tracepoint && !tracepoint_probe_register(hook.tracepoint, callback, data)) {
		provoke(data);
		tracepoint_probe_unregister(hook.tracepoint, callback, data);
		tracepoint_synchronize_unregister();
	}
	report(what, seen);
}

static void report_tracepoints(void)
{
	report_hook("tracepoint probes are preemptible", "kfree", on_free, free_object,
		    kmalloc(1, GFP_KERNEL));
	report_hook("system-call probes are preemptible", "sys_enter", on_call, await_call, NULL);
}
#else
static void report_tracepoints(void)
{
	report("tracepoint probes are preemptible", "unavailable");
	report("system-call probes are preemptible", "unavailable");
}
#endif

#ifdef CONFIG_KPROBES
static noinline int report_subject(int x)
{
	int i;

	/* Straight-line code, long enough to take a jump in place of a breakpoint. */
	for (i = 0; i < 4; i++) {
		x = x * 0x12345 + 0x6789a;
		OPTIMIZER_HIDE_VAR(x);
		x ^= 0x13579b;
		OPTIMIZER_HIDE_VAR(x);
	}
	return x;
}

static int (*call_subject)(int) = report_subject;

static int on_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	seen = level_names[__swguard_level()];
	return 0;
}

/* Having one of these keeps a kprobe from being optimised. */
static void after_kprobe(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static int on_kretprobe(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return on_kprobe(NULL, regs);
}

/* A kprobe that can be optimised is wrapped in another, which has the flag and lists ours. */
static u32 kprobe_sort(struct kprobe *kprobe)
{
	u32 flags = kprobe->flags;

	if (!list_empty(&kprobe->list))
		flags |= list_first_entry(&kprobe->list, struct kprobe, list)->flags;
	return flags & (KPROBE_FLAG_FTRACE | KPROBE_FLAG_OPTIMIZED);
}

/* Try each offset until the kernel makes a kprobe of the sort that we want. */
static void report_kprobe(const char *what, u32 sort)
{
	int offset;

	seen = "unavailable";
	for (offset = 0; offset < 32 && !strcmp(seen, "unavailable"); offset++) {
		struct kprobe kprobe = {
			.symbol_name = "report_subject",
			.offset = offset,
			.pre_handler = on_kprobe,
			.post_handler = sort ? NULL : after_kprobe,
		};

		if (register_kprobe(&kprobe))
			continue;
		msleep(sort == KPROBE_FLAG_OPTIMIZED ? 400 : 0);
		if (kprobe_sort(&kprobe) == sort)
			READ_ONCE(call_subject)(1);
		unregister_kprobe(&kprobe);
	}
	report(what, seen);
}

static void report_kretprobe(void)
{
	struct kretprobe kretprobe = { .kp.symbol_name = "report_subject",
				       .handler = on_kretprobe };

	seen = "unavailable";
	if (!register_kretprobe(&kretprobe)) {
		READ_ONCE(call_subject)(1);
		unregister_kretprobe(&kretprobe);
	}
	report("level in a kretprobe, from a task", seen);
}

static void report_kprobes(void)
{
	report_kprobe("level in an ftrace-based kprobe, from a task", KPROBE_FLAG_FTRACE);
	report_kprobe("level in a breakpoint kprobe, from a task", 0);
	report_kprobe("level in an optimised kprobe, from a task", KPROBE_FLAG_OPTIMIZED);
	report_kretprobe();
}
#else
static void report_kprobes(void)
{
	report("level in a kprobe", "unavailable");
}
#endif

static int __init report_init(void)
{
	report_softirq();
	report_kprobes();
	report_tracepoints();
	return 0;
}
module_init(report_init);

MODULE_DESCRIPTION("Measures how the kernel runs probe handlers");
MODULE_LICENSE("GPL");
