// SPDX-License-Identifier: GPL-2.0
/*
 * Ending a trial that hangs.
 *
 * Each of the sweep's two CPUs has a timer. Once the trial has made no progress for too long, the
 * timer names the place, and abandons the subject or the intruder if that is spinning. It reaches
 * the other CPU by an NMI, in case interrupts are off there. A thread that sleeps for ever is left
 * asleep. One that still spins would take the machine down in silence, so the kernel panics.
 *
 * Time is counted in ticks, so that a guest which its host has paused does not seem to hang.
 */

#include <linux/moduleparam.h>
#include <asm/irq_regs.h>

#include "../helper/nmi.h"
#include "compat/test.h"
#include "report.h"
#include "watchdog.h"

#define TICK_MS		50

/* How long the threads then have to end. */
#define GRACE_TICKS	40

static unsigned int sweep_timeout_ms = 10000;
module_param(sweep_timeout_ms, uint, 0644);
MODULE_PARM_DESC(sweep_timeout_ms, "How long a function in a sweep may take before it counts as hung");

static struct swguard_watchdog {
	struct hrtimer timer;
	struct swguard_run *run;
	unsigned int other_cpu, idle_ticks;
	unsigned long progress;
} watchdogs[2];

/* The run that an NMI has been sent to this CPU for. */
static DEFINE_PER_CPU(struct swguard_run *, nmi_run);

static void swguard_watchdog_abandon(struct swguard_run *run, struct pt_regs *regs)
{
	if (regs && !user_mode(regs) && !swguard_call_abandon(&run->intruder, regs))
		swguard_call_abandon(&run->subject, regs);
}

bool swguard_watchdog_in_nmi(struct pt_regs *regs)
{
	struct swguard_run *run = xchg(this_cpu_ptr(&nmi_run), NULL);

	if (run)
		swguard_watchdog_abandon(run, regs);
	return run;
}

static bool swguard_watchdog_spins(const struct swguard_thread *thread)
{
	return swguard_thread_is_busy(thread) && task_is_running(thread->task);
}

/*
 * A thread that only polls another is hardly ever running, so one tick in many must see it sleep.
 */
static void swguard_watchdog_give_up(struct swguard_watchdog *watchdog, unsigned int ticks)
{
	struct swguard_run *run = watchdog->run;

	if (!swguard_watchdog_spins(&run->runner) && !swguard_watchdog_spins(&run->near) &&
	    !swguard_watchdog_spins(&run->far))
		WRITE_ONCE(run->given_up, true);
	else if (ticks > GRACE_TICKS && !READ_ONCE(run->given_up))
		panic("swguard: a sweep cannot get its CPU back from the code that hangs");
}

static void swguard_watchdog_bite(struct swguard_watchdog *watchdog, unsigned int ticks)
{
	struct swguard_run *run = watchdog->run;
	unsigned int other = watchdog->other_cpu;
	bool is_first = !xchg(&run->hung, 1);

	/* The second CPU can overtake the first, so each settles the verdict before it abandons. */
	swguard_run_fault(run, SWGUARD_HUNG);
	if (READ_ONCE(run->trial.fault) == SWGUARD_HUNG) {
		swguard_report_blame(run);
		if (is_first)
			swguard_report_now(run, NULL);
	}
	swguard_watchdog_abandon(run, get_irq_regs());
	if (other != smp_processor_id() && SWGUARD_NMI_REACHES_OTHERS &&
	    !xchg(per_cpu_ptr(&nmi_run, other), run))
		swguard_nmi_raise(other);
	if (ticks > GRACE_TICKS)
		swguard_watchdog_give_up(watchdog, ticks - GRACE_TICKS);
}

static enum hrtimer_restart swguard_watchdog_tick(struct hrtimer *timer)
{
	struct swguard_watchdog *watchdog = container_of(timer, struct swguard_watchdog, timer);
	unsigned int limit = max(READ_ONCE(sweep_timeout_ms) / TICK_MS, 1U);
	unsigned long progress = READ_ONCE(watchdog->run->progress);

	if (progress != watchdog->progress && !READ_ONCE(watchdog->run->hung))
		watchdog->idle_ticks = 0;
	watchdog->progress = progress;
	if (++watchdog->idle_ticks > limit + 1)
		swguard_watchdog_bite(watchdog, watchdog->idle_ticks - limit);
	hrtimer_set_expires(timer, ktime_add_ms(ktime_get(), TICK_MS));
	return HRTIMER_RESTART;
}

static void swguard_watchdog_start_here(void *timer)
{
	hrtimer_start(timer, ms_to_ktime(TICK_MS), HRTIMER_MODE_REL_PINNED_HARD);
}

void swguard_watchdog_start(struct swguard_run *run)
{
	const unsigned int cpus[] = { run->home, run->away };
	int i;

	for (i = 0; i < ARRAY_SIZE(watchdogs); i++) {
		watchdogs[i] = (struct swguard_watchdog){ .run = run, .other_cpu = cpus[!i] };
		hrtimer_setup(&watchdogs[i].timer, swguard_watchdog_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		if (!i || run->away != run->home)
			smp_call_function_single(cpus[i], swguard_watchdog_start_here,
						 &watchdogs[i].timer, true);
	}
}

void swguard_watchdog_stop(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(watchdogs); i++)
		hrtimer_cancel(&watchdogs[i].timer);
	for (i = 0; i < ARRAY_SIZE(watchdogs); i++)
		while (READ_ONCE(per_cpu(nmi_run, watchdogs[i].other_cpu)))
			cpu_relax();
}
