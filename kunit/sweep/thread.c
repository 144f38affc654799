// SPDX-License-Identifier: GPL-2.0
/* The threads of a sweep. They run a test's code, so any of them can oops, exit or never return. */

#include <linux/sched/task.h>

#include "compat/test.h"
#include "thread.h"

static void swguard_thread_work(struct kthread_work *work)
{
	struct swguard_thread *thread = container_of(work, struct swguard_thread, work);

	thread->fn(thread);
	/* Pairs with swguard_thread_is_busy(). */
	smp_store_release(&thread->busy, false);
	complete(&thread->idle);
}

/* The thread is not bound with kthread_bind(), which would forbid a migration. */
int swguard_thread_start(struct swguard_thread *thread, void (*fn)(struct swguard_thread *thread),
			 const char *name, unsigned int cpu)
{
	struct task_struct *task;

	thread->fn = fn;
	init_completion(&thread->idle);
	kthread_init_worker(&thread->worker);
	kthread_init_work(&thread->work, swguard_thread_work);
	task = kthread_create(kthread_worker_fn, &thread->worker, SWGUARD_THREAD_PREFIX "%s", name);
	if (IS_ERR(task))
		return PTR_ERR(task);
	get_task_struct(task);
	thread->task = task;
	swguard_set_kunit_test(task, current->kunit_test);
	wake_up_process(task);
	/* A new kthread sets its own affinity as it starts, so wait until it has. */
	kthread_flush_worker(&thread->worker);
	return set_cpus_allowed_ptr(task, cpumask_of(cpu));
}

/* From a task or an interrupt. The thread is not busy. */
void swguard_thread_wake(struct swguard_thread *thread)
{
	WRITE_ONCE(thread->busy, true);
	reinit_completion(&thread->idle);
	kthread_queue_work(&thread->worker, &thread->work);
}

bool swguard_thread_has_died(const struct swguard_thread *thread)
{
	return thread->task && READ_ONCE(thread->task->flags) & PF_EXITING;
}

bool swguard_thread_is_busy(const struct swguard_thread *thread)
{
	/* Pairs with swguard_thread_work(). */
	return smp_load_acquire(&thread->busy) && !swguard_thread_has_died(thread);
}

/* Wait for a moment at most. Returns whether the thread is idle or dead. */
bool swguard_thread_wait(struct swguard_thread *thread)
{
	if (swguard_thread_is_busy(thread))
		wait_for_completion_timeout(&thread->idle, HZ / 10);
	return !swguard_thread_is_busy(thread);
}

/* Returns false if the thread is still busy. It then stays, and @thread must not be freed. */
bool swguard_thread_stop(struct swguard_thread *thread)
{
	if (!thread->task)
		return true;
	swguard_set_kunit_test(thread->task, NULL);
	if (swguard_thread_is_busy(thread))
		return false;
	kthread_stop(thread->task);
	put_task_struct(thread->task);
	return true;
}
