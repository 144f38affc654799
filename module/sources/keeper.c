// SPDX-License-Identifier: GPL-2.0
/*
 * The threads that allocate for kretprobes, whose handlers cannot.
 *
 * Each CPU has a keeper of real-time priority, and a handler that runs low wakes that of its own
 * CPU. So a burst of calls stops on each CPU that it has reached, until there is room for it. One
 * thread for the whole machine would be outrun by the other CPUs, and a worker would wait its turn
 * behind the burst. A keeper also runs after many forks, and a worker does its job once a second.
 *
 * These are no smpboot threads. A CPU that goes down waits for those, under the hotplug lock that
 * registering a kretprobe takes.
 */

#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "core/hit.h"
#include "sources/keeper.h"
#include "sources/tracepoint.h"

/* Provide for this many more threads than there are. A keeper looks again at half of them. */
#define HEADROOM(threads)	((threads) / 4 + 64)

/**
 * struct swguard_keeper - one CPU's keeper
 * @task: the thread
 * @waker: wakes it, for a handler that may hold the scheduler's locks
 * @asked: it has a job to finish. Until then nobody wakes it again, or a probe on the way of the
 *         wakeup would keep the CPU in interrupts.
 */
struct swguard_keeper {
	struct task_struct *task;
	struct irq_work waker;
	bool asked;
};

static DEFINE_PER_CPU(struct swguard_keeper, keepers);
static atomic_t forks_left;

/* Under swguard_registry_mutex. */
static unsigned int users;
static struct tracepoint *forks;
static swguard_keeper_fn keeper_job;

static void swguard_keeper_wake_now(struct irq_work *work)
{
	wake_up_process(container_of(work, struct swguard_keeper, waker)->task);
}

/* Any level may call this, with preemption off. */
void __hit_path swguard_keeper_wake(void)
{
	struct swguard_keeper *keeper = raw_cpu_ptr(&keepers);

	/* A CPU that has just been plugged in has no keeper yet. */
	if (READ_ONCE(keeper->asked) || !READ_ONCE(keeper->task))
		return;
	WRITE_ONCE(keeper->asked, true);
	irq_work_queue(&keeper->waker);
}

static void __hit_path swguard_keeper_count_fork(void *unused, struct task_struct *parent,
						 struct task_struct *child)
{
	if (atomic_dec_return(&forks_left) > 0)
		return;
	preempt_disable_notrace();
	swguard_keeper_wake();
	preempt_enable_notrace();
}

/* Returns how many threads there can be before a keeper next runs. */
unsigned long swguard_keeper_threads(void)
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

static int swguard_keeper_run(void *data)
{
	struct swguard_keeper *keeper = data;

	for (;;) {
		/* Pairs with the barrier in wake_up_process(), for a request and for a stop. */
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (!READ_ONCE(keeper->asked)) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);
		keeper_job(swguard_keeper_threads(), false);
		WRITE_ONCE(keeper->asked, false);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* Give each CPU a keeper, and bring back any that had to leave its CPU. */
static int swguard_keeper_place_all(void)
{
	struct task_struct *task;
	int cpu;

	for_each_present_cpu(cpu) {
		struct swguard_keeper *keeper = per_cpu_ptr(&keepers, cpu);

		if (!keeper->task) {
			task = kthread_run(swguard_keeper_run, keeper, KBUILD_MODNAME "/%d", cpu);
			if (IS_ERR(task))
				return PTR_ERR(task);
			sched_set_fifo(task);
			WRITE_ONCE(keeper->task, task);
		}
		cpus_read_lock();
		if (cpu_online(cpu))
			set_cpus_allowed_ptr(keeper->task, cpumask_of(cpu));
		cpus_read_unlock();
	}
	return 0;
}

static void swguard_keeper_tick(struct work_struct *work)
{
	swguard_keeper_place_all();
	keeper_job(swguard_keeper_threads(), true);
	queue_delayed_work(system_power_efficient_wq, to_delayed_work(work), HZ);
}

static DECLARE_DELAYED_WORK(tick, swguard_keeper_tick);

static int swguard_keeper_watch_forks(void)
{
	struct tracepoint *found = swguard_tracepoint_find("sched_process_fork");
	int err = found ? tracepoint_probe_register(found, swguard_keeper_count_fork, NULL) : 0;

	forks = err ? NULL : found;
	return err;
}

int swguard_keeper_get(swguard_keeper_fn job)
{
	int cpu, err;

	if (users++)
		return 0;
	keeper_job = job;
	for_each_possible_cpu(cpu)
		per_cpu(keepers, cpu).waker = IRQ_WORK_INIT_HARD(swguard_keeper_wake_now);
	err = swguard_keeper_place_all();
	if (!err && IS_ENABLED(CONFIG_TRACEPOINTS))
		err = swguard_keeper_watch_forks();
	if (err)
		swguard_keeper_put();
	else
		queue_delayed_work(system_power_efficient_wq, &tick, HZ);
	return err;
}

void swguard_keeper_put(void)
{
	int cpu;

	if (--users)
		return;
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && forks) {
		tracepoint_probe_unregister(forks, swguard_keeper_count_fork, NULL);
		tracepoint_synchronize_unregister();
		forks = NULL;
	}
	cancel_delayed_work_sync(&tick);
	for_each_possible_cpu(cpu) {
		struct swguard_keeper *keeper = per_cpu_ptr(&keepers, cpu);

		irq_work_sync(&keeper->waker);
		if (keeper->task)
			kthread_stop(keeper->task);
		keeper->task = NULL;
	}
}
