// SPDX-License-Identifier: GPL-2.0
/* Sweeps that leave the machine the worse for it, for run.sh. A write to "sweep" chooses one. */

#include <linux/module.h>
#include <linux/sched.h>
#include <swguard/kunit.h>

static long value, *pointer;
static DEFINE_RAW_SPINLOCK(lock);

static void reset(void *unused)
{
	pointer = &value;
}

static void use_if_set(void *unused)
{
	if (READ_ONCE(pointer))
		WRITE_ONCE(*READ_ONCE(pointer), 1);
}

static void clear(void *unused)
{
	WRITE_ONCE(pointer, NULL);
}

static void sleep_for_ever(void *unused)
{
	for (;;)
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

static void take_lock(void *unused)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	value++;
	raw_spin_unlock_irqrestore(&lock, flags);
}

static bool yes(void *unused)
{
	return true;
}

static int run_sweep(const char *text, const struct kernel_param *param)
{
	static const char * const names[] = { "crash", "sleep", "sound", "nmi" };
	static const struct swguard_sweep sweeps[] = {
		{ reset, use_if_set, clear, yes, NULL, SWGUARD_STRIKE_HARDIRQ },
		{ reset, sleep_for_ever, clear, yes, NULL, SWGUARD_STRIKE_HARDIRQ },
		{ reset, take_lock, take_lock, yes, NULL, SWGUARD_STRIKE_HARDIRQ },
		{ reset, take_lock, take_lock, yes, NULL, SWGUARD_STRIKE_NMI },
	};
	struct swguard_sweep_result result;
	int i = sysfs_match_string(names, text), err;

	if (i < 0)
		return i;
	err = swguard_sweep(&sweeps[i], &result);
	pr_info("racy: %s: error %d, %u failures\n", names[i], err, result.failures);
	return 0;
}

module_param_call(sweep, run_sweep, NULL, NULL, 0200);

MODULE_DESCRIPTION("Sweeps that crash, sleep for ever, or deadlock in an NMI");
MODULE_LICENSE("GPL");
