// SPDX-License-Identifier: GPL-2.0
/* Interrupts that land wherever they happen to, and a note of where that was. */

#include <linux/mutex.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <swguard/kunit.h>

#include "compat/test.h"
#include "noise.h"

static DEFINE_MUTEX(mutex);
static struct hrtimer timer;
static struct swg_noise noise;
static struct swg_landings landings;
static void (*fire_here)(void *);
static u64 __percpu *firings_begun;
static u64 last_interrupted;
static u32 dice;

/*
 * Only the first interrupt of a firing is noted. An interrupt can send the rest of the firing down
 * a retry path, where a second one lands too seldom for the landings ever to cover that path.
 */
static void swg_noise_note_landing(struct pt_regs *regs)
{
	u64 firing = this_cpu_read(*firings_begun);

	if (regs && firing != last_interrupted &&
	    instruction_pointer(regs) - noise.watch < NOISE_SPAN)
		landings.landed[instruction_pointer(regs) - noise.watch] = 1;
	last_interrupted = firing;
}

static enum hrtimer_restart swg_noise_tick(struct hrtimer *timer)
{
	struct swg_fire fire = { .count = 1, .size = noise.size };

	swg_noise_note_landing(get_irq_regs());
	fire_here(&fire);
	if (noise.flags & NOISE_NMI)
		swguard_run_at(SWGUARD_NMI, fire_here, &fire);

	/* From now, not from the last expiry, so that the task always gets its turn. */
	dice = dice * 1664525 + 1013904223;
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), noise.min_ns +
						((u64)dice * noise.spread_ns >> 32)));
	return HRTIMER_RESTART;
}

int swg_noise_set(const struct swg_noise *wanted, void (*fire)(void *), u64 __percpu *begun)
{
	mutex_lock(&mutex);
	if (noise.min_ns)
		hrtimer_cancel(&timer);
	noise.min_ns = 0;
	if (wanted->min_ns) {
		noise = *wanted;
		fire_here = fire;
		firings_begun = begun;
		hrtimer_setup(&timer, swg_noise_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		hrtimer_start(&timer, noise.min_ns, HRTIMER_MODE_REL_PINNED_HARD);
	}
	mutex_unlock(&mutex);
	return 0;
}

/* The text as it is now: the kernel patches a module's instructions when it loads it. */
int swg_noise_landings(struct swg_landings __user *to)
{
	size_t i;

	for (i = 0; i < NOISE_SPAN; i++)
		if (copy_from_kernel_nofault(&landings.text[i],
					     (void *)(unsigned long)noise.watch + i, 1))
			break;
	if (copy_to_user(to, &landings, sizeof(landings)))
		return -EFAULT;
	memset(&landings, 0, sizeof(landings));
	return 0;
}
