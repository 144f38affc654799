/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_THREAD_H
#define _SWGUARD_SWEEP_THREAD_H

#include <linux/completion.h>
#include <linux/kthread.h>

/* How the name of each thread begins. */
#define SWGUARD_THREAD_PREFIX	"sweep/"

/**
 * struct swguard_thread - a kernel thread that runs one function on request, and may die in it
 * @worker: the thread's queue
 * @work: the request
 * @task: the thread, with a reference; or NULL
 * @fn: what it runs
 * @busy: it has been asked, and has not yet returned from @fn
 * @idle: completed whenever it returns
 */
struct swguard_thread {
	struct kthread_worker worker;
	struct kthread_work work;
	struct task_struct *task;
	void (*fn)(struct swguard_thread *thread);
	bool busy;
	struct completion idle;
};

int swguard_thread_start(struct swguard_thread *thread, void (*fn)(struct swguard_thread *thread),
			 const char *name, unsigned int cpu);
void swguard_thread_wake(struct swguard_thread *thread);
bool swguard_thread_wait(struct swguard_thread *thread);
bool swguard_thread_has_died(const struct swguard_thread *thread);
bool swguard_thread_is_busy(const struct swguard_thread *thread);
bool swguard_thread_stop(struct swguard_thread *thread);

#endif /* _SWGUARD_SWEEP_THREAD_H */
