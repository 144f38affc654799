// SPDX-License-Identifier: GPL-2.0
/* The threads in which a guard is judged. */

#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "compat/base.h"
#include "thread.h"

static int contract_thread_loop(void *data)
{
	struct contract_thread *thread = data;

	for (;;) {
		wait_for_completion(&thread->woken);
		if (thread->ends)
			return 0;
		if (thread->fn)
			thread->fn(thread->arg);
		WRITE_ONCE(thread->is_due, false);
		complete(&thread->done);
	}
}

int contract_thread_start(struct contract_thread *thread, unsigned int cpu, void (*fn)(void *arg),
			  void *arg)
{
	*thread = (struct contract_thread){ .fn = fn, .arg = arg };
	init_completion(&thread->woken);
	init_completion(&thread->done);
	thread->task = kthread_create(contract_thread_loop, thread, "contract/%u", cpu);
	if (IS_ERR(thread->task))
		return PTR_ERR(thread->task);
	get_task_struct(thread->task);
	kthread_bind(thread->task, cpu);
	wake_up_process(thread->task);
	return 0;
}

/*
 * Real-time throttling and the fair server can let an ordinary task run before a rival. One that
 * the caller has overtaken so is not asleep, and has to run before anything can wake it.
 */
void contract_thread_give_way(void)
{
	sched_set_fifo_low(current);
	schedule();
}

int contract_thread_start_rival(struct contract_thread *thread, void (*fn)(void *arg), void *arg)
{
	int err = contract_thread_start(thread, raw_smp_processor_id(), fn, arg);

	if (err)
		return err;
	sched_set_fifo(thread->task);
	contract_thread_give_way();
	return 0;
}

void contract_thread_stop_rival(struct contract_thread *thread)
{
	sched_set_normal(current, 0);
	contract_thread_stop(thread);
}

void contract_thread_wake(struct contract_thread *thread)
{
	WRITE_ONCE(thread->is_due, true);
	complete(&thread->woken);
}

void contract_thread_wait(struct contract_thread *thread)
{
	wait_for_completion(&thread->done);
}

void contract_thread_stop(struct contract_thread *thread)
{
	thread->ends = true;
	complete(&thread->woken);
	kthread_stop(thread->task);	/* it must be out of this module's code before we return */
	put_task_struct(thread->task);
}

int contract_thread_call(void (*fn)(void *arg), void *arg)
{
	struct contract_thread thread;
	int err = contract_thread_start(&thread, cpumask_first(cpu_online_mask), fn, arg);

	if (err)
		return err;
	contract_thread_wake(&thread);
	/* A sweep can take longer than a hung task is allowed to. */
	while (!wait_for_completion_timeout(&thread.done, HZ))
		;
	contract_thread_stop(&thread);
	return 0;
}
