// SPDX-License-Identifier: GPL-2.0
/*
 * The thread that allocates for kretprobes, whose handlers cannot. It runs when a handler asks, when
 * many threads have been made, and once a second. It has real-time priority, because a worker would
 * wait its turn behind the very burst of threads that it has to provide for.
 */

#include <linux/kthread.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "core/hit.h"
#include "sources/keeper.h"
#include "sources/tracepoint.h"

/* Provide for this many more threads than there are. The keeper looks again at half of them. */
#define HEADROOM(threads)	((threads) / 4 + 64)

/* Under swguard_registry_mutex. */
static unsigned int users;
static struct tracepoint *forks;
static struct task_struct *keeper;
static swguard_keeper_fn keeper_job;

static bool asked;
static atomic_t forks_left;

static void swguard_keeper_wake_now(struct irq_work *work)
{
	WRITE_ONCE(asked, true);
	wake_up_process(keeper);
}

static struct irq_work waker;

/* Any level may call this, with any lock held. */
void __hit_path swguard_keeper_wake(void)
{
	irq_work_queue(&waker);
}

static void __hit_path swguard_keeper_count_fork(void *unused, struct task_struct *parent,
						 struct task_struct *child)
{
	if (atomic_dec_and_test(&forks_left))
		swguard_keeper_wake();
}

/* Returns how many threads there can be before the keeper next runs. */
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

static int swguard_keeper_run(void *unused)
{
	unsigned long next_second = jiffies + HZ;

	for (;;) {
		bool second_is_over;

		/* Pairs with the barrier in wake_up_process(), for "asked" and for a stop. */
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (!READ_ONCE(asked))
			schedule_timeout(HZ);
		__set_current_state(TASK_RUNNING);
		/* Ordered before the job's reads, so that a later request gets another turn. */
		smp_store_mb(asked, false);

		second_is_over = time_after_eq(jiffies, next_second);
		keeper_job(swguard_keeper_threads(), second_is_over);
		if (second_is_over)
			next_second = jiffies + HZ;
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

int swguard_keeper_get(swguard_keeper_fn job)
{
	int err = 0;

	if (users++)
		return 0;
	keeper_job = job;
	waker = IRQ_WORK_INIT_HARD(swguard_keeper_wake_now);
	keeper = kthread_run(swguard_keeper_run, NULL, KBUILD_MODNAME);
	if (IS_ERR(keeper)) {
		users--;
		return PTR_ERR(keeper);
	}
	sched_set_fifo(keeper);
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
	if (--users)
		return;
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && forks) {
		tracepoint_probe_unregister(forks, swguard_keeper_count_fork, NULL);
		tracepoint_synchronize_unregister();
	}
	irq_work_sync(&waker);
	kthread_stop(keeper);
}
