// SPDX-License-Identifier: GPL-2.0
/* Interrupts that land wherever they happen to. */

#include <linux/mutex.h>
#include <swguard/kunit.h>

#include "compat/test.h"
#include "noise.h"

static DEFINE_MUTEX(mutex);
static struct hrtimer timer;
static struct swg_noise noise;
static void (*fire_here)(void *);
static u32 dice;

static enum hrtimer_restart swg_noise_tick(struct hrtimer *timer)
{
	struct swg_fire fire = { .count = 1, .size = noise.size };

	fire_here(&fire);
	if (noise.flags & NOISE_NMI)
		swguard_run_at(SWGUARD_NMI, fire_here, &fire);

	/* From now, not from the last expiry, so that the task always gets its turn. */
	dice = dice * 1664525 + 1013904223;
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), noise.min_ns +
						((u64)dice * noise.spread_ns >> 32)));
	return HRTIMER_RESTART;
}

int swg_noise_set(const struct swg_noise *wanted, void (*fire)(void *))
{
	mutex_lock(&mutex);
	if (noise.min_ns)
		hrtimer_cancel(&timer);
	noise.min_ns = 0;
	if (wanted->min_ns) {
		noise = *wanted;
		fire_here = fire;
		hrtimer_setup(&timer, swg_noise_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		hrtimer_start(&timer, noise.min_ns, HRTIMER_MODE_REL_PINNED_HARD);
	}
	mutex_unlock(&mutex);
	return 0;
}
