// SPDX-License-Identifier: GPL-2.0
/*
 * The sweep's peer in the benchmark: run the subject in a loop, and let a timer send the strike.
 * A turn in which the timer does not fire gets its intruder afterwards.
 */

#include <linux/kthread.h>

#include "subjects.h"

/* The interval of the kernel's own kunit_run_irq_test(). */
#define INTERVAL_NS	5000

static struct stress {
	const struct swg_subject *subject;
	struct swg_sweep *request;
	struct task_struct *task;
	unsigned int home, away;
	struct hrtimer timer;
	struct tasklet_struct tasklet;
	struct kthread_worker worker;
	struct kthread_work work;
	int open;	/* the subject is running, and has not been struck */
	bool done;
} stress;

static void intrude(void *unused)
{
	stress.subject->intruder(stress.request);
	WRITE_ONCE(stress.done, true);
}

static void in_softirq_of_timer(struct tasklet_struct *tasklet)
{
	intrude(NULL);
}

static void in_thread(struct kthread_work *work)
{
	if (stress.request->strikes == BY_MIGRATE)
		set_cpus_allowed_ptr(stress.task, cpumask_of(stress.away));
	intrude(NULL);
}

static void strike(void)
{
	if (stress.request->strikes == BY_SOFTIRQ)
		tasklet_schedule(&stress.tasklet);
	else if (stress.request->strikes & (BY_HARDIRQ | BY_NMI))
		swguard_run_at(stress.request->strikes == BY_NMI ? SWGUARD_NMI : SWGUARD_HARDIRQ,
			       intrude, NULL);
	else
		kthread_queue_work(&stress.worker, &stress.work);
}

/* From now, not from the last expiry, so that the loop always gets its turn. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	if (xchg(&stress.open, 0))
		strike();
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), INTERVAL_NS));
	return HRTIMER_RESTART;
}

static void run_subject(void *unused)
{
	WRITE_ONCE(stress.open, 1);
	stress.subject->subject(stress.request);
	if (xchg(&stress.open, 0))
		stress.request->skipped++;
	else
		stress.request->places++;
}

/* Only a turn that was struck is checked, so that the others cost no intruder. */
static void run_turn(void)
{
	unsigned int struck = stress.request->places;

	stress.done = false;
	stress.subject->setup(stress.request);
	swguard_run_at(stress.request->level, run_subject, NULL);
	stress.request->trials++;
	if (stress.request->places == struck)
		return;
	kthread_flush_work(&stress.work);
	while (!READ_ONCE(stress.done))
		cpu_relax();
	set_cpus_allowed_ptr(current, cpumask_of(stress.home));
	stress.request->failures += !stress.subject->check(stress.request);
}

/* The caller is pinned to CPU 0, and CPU 1 is online. Stops at the first failure. */
int swg_stress(const struct swg_subject *subject, struct swg_sweep *request)
{
	struct task_struct *thread;
	u64 end;

	stress = (struct stress){ subject, request, current, .home = 0, .away = 1 };
	kthread_init_worker(&stress.worker);
	kthread_init_work(&stress.work, in_thread);
	thread = kthread_run(kthread_worker_fn, &stress.worker, "swg_stress");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_flush_worker(&stress.worker);
	set_cpus_allowed_ptr(thread, cpumask_of(request->strikes == BY_CPU));
	sched_set_fifo(thread);
	tasklet_setup(&stress.tasklet, in_softirq_of_timer);
	hrtimer_setup(&stress.timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&stress.timer, INTERVAL_NS, HRTIMER_MODE_REL_PINNED_HARD);

	end = ktime_get_ns() + request->stress_ns;
	while (!request->failures && (request->trials % 64 || ktime_get_ns() < end))
		run_turn();

	hrtimer_cancel(&stress.timer);
	tasklet_kill(&stress.tasklet);
	kthread_stop(thread);
	return 0;
}
