// SPDX-License-Identifier: GPL-2.0
/*
 * The threads that allocate for kretprobes, whose handlers cannot.
 *
 * Each CPU has a keeper of real-time priority, and a handler that runs low wakes that of its own
 * CPU. So a burst of calls stops on each CPU that it has reached, until there is room for it. One
 * thread for the whole machine would be outrun by the other CPUs, and a worker would wait its turn
 * behind the burst. A keeper also runs when many threads have been made, and a worker once a second.
 */

#include <linux/sched/signal.h>
#include <linux/smpboot.h>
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

	/* A CPU that is coming up for the first time has no keeper yet. */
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

static void swguard_keeper_create(unsigned int cpu)
{
	sched_set_fifo(per_cpu(keepers, cpu).task);
}

static int swguard_keeper_should_run(unsigned int cpu)
{
	return READ_ONCE(per_cpu(keepers, cpu).asked);
}

static void swguard_keeper_run(unsigned int cpu)
{
	keeper_job(swguard_keeper_threads(), false);
	WRITE_ONCE(per_cpu(keepers, cpu).asked, false);
}

static struct smp_hotplug_thread threads = {
	.store = &keepers.task,
	.create = swguard_keeper_create,
	.thread_should_run = swguard_keeper_should_run,
	.thread_fn = swguard_keeper_run,
	.thread_comm = KBUILD_MODNAME "/%u",
};

static void swguard_keeper_tick(struct work_struct *work)
{
	keeper_job(swguard_keeper_threads(), true);
	queue_delayed_work(system_power_efficient_wq, to_delayed_work(work), HZ);
}

static DECLARE_DELAYED_WORK(tick, swguard_keeper_tick);

int swguard_keeper_get(swguard_keeper_fn job)
{
	int cpu, err;

	if (users++)
		return 0;
	keeper_job = job;
	for_each_possible_cpu(cpu)
		per_cpu(keepers, cpu).waker = IRQ_WORK_INIT_HARD(swguard_keeper_wake_now);
	err = smpboot_register_percpu_thread(&threads);
	if (err) {
		users--;
		return err;
	}
	queue_delayed_work(system_power_efficient_wq, &tick, HZ);
	forks = IS_ENABLED(CONFIG_TRACEPOINTS) ? swguard_tracepoint_find("sched_process_fork") : NULL;
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && forks)
		err = tracepoint_probe_register(forks, swguard_keeper_count_fork, NULL);
	if (err) {
		forks = NULL;
		swguard_keeper_put();
	}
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
	}
	cancel_delayed_work_sync(&tick);
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(keepers, cpu).waker);
	smpboot_unregister_percpu_thread(&threads);
}
