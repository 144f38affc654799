// SPDX-License-Identifier: GPL-2.0
/*
 * Is percpu_counter_add_batch() safe against an interrupt that calls it too? Run: make experiment
 *
 * An addition that stays below the batch goes to a per-CPU s32. If an interrupt adds its own
 * between that test and the store, the two can overflow it. Later kernels have closed that window.
 */

#include <linux/module.h>
#include <linux/percpu_counter.h>
#include <swguard/kunit.h>

#define AMOUNT	1500000000LL

static void reset(void *counter)
{
	percpu_counter_set(counter, 0);
}

static void add(void *counter)
{
	percpu_counter_add_batch(counter, AMOUNT, INT_MAX);
}

static bool has_both(void *counter)
{
	return percpu_counter_sum(counter) == 2 * AMOUNT;
}

static int __init race_init(void)
{
	static struct percpu_counter counter;
	const struct swguard_sweep sweep = {
		.setup = reset,
		.subject = add,
		.intruder = add,
		.check = has_both,
		.arg = &counter,
		.strikes = SWGUARD_STRIKE_HARDIRQ,
	};
	struct swguard_sweep_result result;
	int err = percpu_counter_init(&counter, 0, GFP_KERNEL);

	if (err)
		return err;
	err = swguard_sweep(&sweep, &result);
	percpu_counter_destroy(&counter);
	if (!err)
		pr_info("percpu_counter_race: wrong at %u of %u places\n", result.failures,
			result.places - result.skipped);
	return err;
}
module_init(race_init);

MODULE_DESCRIPTION("A sweep of percpu_counter_add_batch()");
MODULE_LICENSE("GPL");
