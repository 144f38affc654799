// SPDX-License-Identifier: GPL-2.0
/*
 * The threads that allocate kretprobe instances, which the handlers cannot do.
 *
 * Each CPU has a SCHED_FIFO thread, and a handler that runs low on instances wakes the one on its
 * own CPU. That preempts a burst of calls on each CPU until there is room for it. A single thread
 * would be outrun by the other CPUs, and a worker would be queued behind the burst. A thread is
 * also woken after many forks. One more thread runs the same job once a second. It is SCHED_FIFO
 * too, or a burst could preempt it while it held the job's mutex, and the others would sleep.
 *
 * These are not smpboot threads: CPU hotplug waits for those while it holds the lock that
 * register_kretprobe() takes.
 */

#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>

#include "compat/base.h"
#include "core/hit.h"
#include "sources/refill.h"
#include "sources/tracepoint_search.h"

/* Provide for this many more threads than there are. Half as many forks run the job again. */
#define HEADROOM(threads)	((threads) / 4 + 64)

/* A thread is not woken again while it is asked, or a probe in the wakeup path would loop. */
struct swguard_refill {
	struct task_struct *task;
	struct irq_work waker;	/* a handler may hold the scheduler's locks */
	bool asked;
};

static DEFINE_PER_CPU(struct swguard_refill, refills);
static atomic_t forks_left;

/* Under swguard_registry_mutex. */
static unsigned int users;
static struct task_struct *ticker;
static bool watching_forks;
static swguard_refill_fn refill_job;

static void swguard_refill_wake_now(struct irq_work *work)
{
	wake_up_process(container_of(work, struct swguard_refill, waker)->task);
}

/* Any level may call this, with preemption off. */
void __hit_path swguard_refill_wake(void)
{
	struct swguard_refill *refill = raw_cpu_ptr(&refills);

	/* A CPU that has just been hot-added has no thread yet. */
	if (READ_ONCE(refill->asked) || !READ_ONCE(refill->task))
		return;
	WRITE_ONCE(refill->asked, true);
	irq_work_queue(&refill->waker);
}

static void __hit_path swguard_refill_count_fork(void *unused, struct task_struct *parent,
						 struct task_struct *child)
{
	if (atomic_dec_return(&forks_left) > 0)
		return;
	preempt_disable_notrace();
	swguard_refill_wake();
	preempt_enable_notrace();
}

/* Returns how many threads there can be before the job next runs. */
unsigned long swguard_refill_threads(void)
{
	struct task_struct *process;
	unsigned long threads = 0;

	rcu_read_lock();
	for_each_process(process)
		threads += get_nr_threads(process);
	rcu_read_unlock();
	atomic_set(&forks_left, HEADROOM(threads) / 2);
	return threads + HEADROOM(threads);
}

static int swguard_refill_run(void *data)
{
	struct swguard_refill *refill = data;

	for (;;) {
		/* Pairs with the barrier in wake_up_process(), for a request and for a stop. */
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (!READ_ONCE(refill->asked)) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);
		refill_job(swguard_refill_threads(), false);
		WRITE_ONCE(refill->asked, false);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* Start a thread for each CPU, and bind again any that CPU hotplug has moved. */
static int swguard_refill_place_all(void)
{
	struct task_struct *task;
	int cpu;

	for_each_present_cpu(cpu) {
		struct swguard_refill *refill = per_cpu_ptr(&refills, cpu);

		if (!refill->task) {
			task = kthread_run(swguard_refill_run, refill, KBUILD_MODNAME "/%d", cpu);
			if (IS_ERR(task))
				return PTR_ERR(task);
			sched_set_fifo(task);
			WRITE_ONCE(refill->task, task);
		}
		cpus_read_lock();
		if (cpu_online(cpu))
			set_cpus_allowed_ptr(refill->task, cpumask_of(cpu));
		cpus_read_unlock();
	}
	return 0;
}

static int swguard_refill_tick(void *unused)
{
	for (;;) {
		/* Pairs with the barrier in the wake_up_process() of a stop. */
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (schedule_timeout(HZ))
			continue;
		swguard_refill_place_all();
		refill_job(swguard_refill_threads(), true);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static int swguard_refill_start_ticker(void)
{
	struct task_struct *task = kthread_run(swguard_refill_tick, NULL, KBUILD_MODNAME "/tick");

	if (IS_ERR(task))
		return PTR_ERR(task);
	sched_set_fifo(task);
	ticker = task;
	return 0;
}

int swguard_refill_get(swguard_refill_fn job)
{
	int cpu, err;

	if (users++)
		return 0;
	refill_job = job;
	for_each_possible_cpu(cpu)
		per_cpu(refills, cpu).waker = IRQ_WORK_INIT_HARD(swguard_refill_wake_now);
	err = swguard_refill_place_all() ?: swguard_refill_start_ticker();
	if (!err && IS_ENABLED(CONFIG_TRACEPOINTS)) {
		err = swguard_tracepoint_register("sched_process_fork", swguard_refill_count_fork,
						  NULL);
		watching_forks = !err;
	}
	if (err)
		swguard_refill_put();
	return err;
}

void swguard_refill_put(void)
{
	int cpu;

	if (--users)
		return;
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && watching_forks)
		swguard_tracepoint_unregister("sched_process_fork", swguard_refill_count_fork,
					      NULL);
	watching_forks = false;
	if (ticker)
		kthread_stop(ticker);
	ticker = NULL;
	for_each_possible_cpu(cpu) {
		struct swguard_refill *refill = per_cpu_ptr(&refills, cpu);

		irq_work_sync(&refill->waker);
		if (refill->task)
			kthread_stop(refill->task);
		refill->task = NULL;
	}
}
