// SPDX-License-Identifier: GPL-2.0
/* Functions and a tracepoint to probe, fired on request at any level. Does not need swguard.ko. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/stop_machine.h>
#include <linux/uaccess.h>
#include <linux/wait.h>
#include <swguard/kunit.h>

#include "compat/test.h"
#include "noise.h"
#include "target.h"

#define CREATE_TRACE_POINTS
#include "target_trace.h"

EXPORT_TRACEPOINT_SYMBOL_GPL(swg_tick);

static DEFINE_PER_CPU(struct swg_totals, totals);
static DEFINE_PER_CPU(int, task_firings);	/* under way on this CPU */
static DECLARE_WAIT_QUEUE_HEAD(bedroom);
static atomic_t sleepers;
static unsigned long mornings;
static struct dentry *file;

noinline long swg_inner(long flags, long serial, long size, long offset, long four, long five)
{
	trace_swg_tick(flags, serial, size, offset);
	return serial + five - four;
}
EXPORT_SYMBOL_GPL(swg_inner);

noinline notrace void swg_untraced(long serial)
{
	static long last;

	WRITE_ONCE(last, serial);
}

noinline long swg_target(long flags, long serial, long size, long offset, long four, long five)
{
	long ret = swg_inner(flags, serial, size, offset, four, five);

	swg_untraced(serial);
	return ret;
}
EXPORT_SYMBOL_GPL(swg_target);

/* The compiler must not know what is called, or it would call a copy that we do not probe. */
static typeof(swg_target) *target = swg_target;

noinline void swg_fire_here(void *data)
{
	const struct swg_fire *fire = data;
	bool irqs_off = fire->flags & FIRE_IRQS_OFF;
	int level = __swguard_level();
	unsigned long flags = 0;
	u32 i;

	if (irqs_off)
		local_irq_save(flags);
	for (i = 0; i < fire->count; i++) {
		this_cpu_inc(totals.fired[level]);
		if (level == SWGUARD_TASK)
			this_cpu_inc(task_firings);
		else if (this_cpu_read(task_firings))
			this_cpu_inc(totals.intrusions);
		READ_ONCE(target)(fire->flags, i, fire->size, fire->offset, 4, 5);
		if (level == SWGUARD_TASK)
			this_cpu_dec(task_firings);
	}
	if (irqs_off)
		local_irq_restore(flags);
}
EXPORT_SYMBOL_GPL(swg_fire_here);

void swg_fault(void)
{
	this_cpu_inc(totals.faults);
}
EXPORT_SYMBOL_GPL(swg_fault);

static typeof(swg_sleeper) *sleeper = swg_sleeper;

noinline long swg_sleeper(unsigned long depth)
{
	unsigned long today = READ_ONCE(mornings);
	long err;

	if (depth > 1) {
		err = READ_ONCE(sleeper)(depth - 1);
		OPTIMIZER_HIDE_VAR(err);	/* no tail call */
		return err;
	}
	if (irqs_disabled())
		return 0;
	atomic_inc(&sleepers);
	err = wait_event_killable(bedroom, READ_ONCE(mornings) != today);
	atomic_dec(&sleepers);
	return err;
}

static int swg_dive(void *unused)
{
	return READ_ONCE(sleeper)(SWG_DEPTH_MAX);
}

noinline int swg_show_facts(const struct swg_facts *facts, long two, long three, long four,
			    long five, long six, long seven, long eight)
{
	u64 end = ktime_get_mono_fast_ns() + facts->spin_ms * NSEC_PER_MSEC;

	trace_swg_show(facts, two, three, four);
	/* mdelay() counts loops, which under emulation can take half the time. */
	while (facts->spin_ms && ktime_get_mono_fast_ns() < end)
		cpu_relax();
	return facts->result;
}

static typeof(swg_show_facts) *show_facts = swg_show_facts;

static void swg_show_here(void *data)
{
	struct swg_facts *facts = data;

	facts->result = READ_ONCE(show_facts)(facts, 2, 3, 4, 5, 6, 7, 8);
}

static int swg_show(void __user *from)
{
	struct swg_facts *facts = memdup_user(from, sizeof(*facts));
	int err;

	if (IS_ERR(facts))
		return PTR_ERR(facts);
	facts->self = (unsigned long)facts;
	err = swguard_run_at(facts->level, swg_show_here, facts);
	kfree(facts);
	return err;
}

static int swg_kprobe_fires(struct kprobe *kprobe, struct pt_regs *regs)
{
	swg_fire_here(&(struct swg_fire){ .count = 1 });
	return 0;
}

/* Returns how many calls a kprobe of the kernel's own, on swg_target(), was told that it missed. */
static int swg_fire_in_kprobe(void)
{
	struct kprobe kprobe = { .addr = (void *)swg_show_facts, .pre_handler = swg_kprobe_fires };
	struct kprobe witness = { .addr = (void *)swg_target }, *both[] = { &kprobe, &witness };
	static struct swg_facts facts;
	int err = register_kprobes(both, ARRAY_SIZE(both));

	if (err)
		return err;
	swg_show_here(&facts);
	unregister_kprobes(both, ARRAY_SIZE(both));
	return witness.nmissed;
}

/* In short bursts, so that no level is held for long. */
static int swg_fire(struct swg_fire *fire)
{
	u32 left = fire->count, burst = fire->flags & FIRE_IRQS_OFF ? left : 16;
	int err = 0;

	for (; left && !err; left -= fire->count) {
		fire->count = min(left, burst);
		err = swguard_run_at(fire->level, swg_fire_here, fire);
		cond_resched();
	}
	return err;
}

static int swg_totals(struct swg_totals __user *to)
{
	struct swg_totals sum = { };
	int cpu, level;

	for_each_possible_cpu(cpu) {
		for (level = 0; level < SWGUARD_NR_LEVELS; level++)
			sum.fired[level] += per_cpu(totals.fired[level], cpu);
		sum.intrusions += per_cpu(totals.intrusions, cpu);
		sum.faults += per_cpu(totals.faults, cpu);
	}
	return copy_to_user(to, &sum, sizeof(sum)) ? -EFAULT : 0;
}

static long swg_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	void __user *user = (void __user *)arg;
	struct swg_noise noise;
	struct swg_fire fire;

	switch (command) {
	case SWG_FIRE:
		return copy_from_user(&fire, user, sizeof(fire)) ? -EFAULT : swg_fire(&fire);
	case SWG_NOISE:
		if (copy_from_user(&noise, user, sizeof(noise)))
			return -EFAULT;
		return swg_noise_set(&noise, swg_fire_here);
	case SWG_TOTALS:
		return swg_totals(user);
	case SWG_SHOW:
		return swg_show(user);
	case SWG_IN_KPROBE:
		return swg_fire_in_kprobe();
	case SWG_SLEEP:
		return READ_ONCE(sleeper)(min(arg, SWG_DEPTH_MAX));
	case SWG_DIVE:
		return stop_machine(swg_dive, NULL, NULL);
	case SWG_SLEEPERS:
		return atomic_read(&sleepers);
	case SWG_WAKE:
		WRITE_ONCE(mornings, mornings + 1);
		wake_up_all(&bedroom);
		return 0;
	default:
		return -ENOTTY;
	}
}

static const struct file_operations swg_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = swg_ioctl,
};

static int __init swg_target_init(void)
{
	swguard_allow_kretprobes_in_nmi();
	file = debugfs_create_file_unsafe("swg_target", 0600, NULL, NULL, &swg_fops);
	return PTR_ERR_OR_ZERO(file);
}

static void __exit swg_target_exit(void)
{
	debugfs_remove(file);
	swg_noise_set(&(struct swg_noise){ }, NULL);
}

module_init(swg_target_init);
module_exit(swg_target_exit);

MODULE_DESCRIPTION("Things for swguard's selftests to probe");
MODULE_LICENSE("GPL");
