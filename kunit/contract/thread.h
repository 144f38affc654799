/* SPDX-License-Identifier: GPL-2.0 */
/* A thread that is bound to a CPU, and calls one function each time that it is woken. */
#ifndef _SWGUARD_CONTRACT_THREAD_H
#define _SWGUARD_CONTRACT_THREAD_H

#include <linux/completion.h>
#include <linux/sched.h>

struct contract_thread {
	struct task_struct *task;
	void (*fn)(void *arg);
	void *arg;
	struct completion woken, done;
	bool is_due, ends;
};

int contract_thread_start(struct contract_thread *thread, unsigned int cpu, void (*fn)(void *arg),
			  void *arg);
/* A real-time thread on the CPU that the caller is bound to, which preempts it. @fn can be NULL. */
int contract_thread_start_rival(struct contract_thread *thread, void (*fn)(void *arg), void *arg);
void contract_thread_stop_rival(struct contract_thread *thread);
/* For any other task that a rival has to preempt. sched_set_normal() undoes it. */
void contract_thread_give_way(void);
/* From a task or an interrupt. Each call needs one of contract_thread_wait(). */
void contract_thread_wake(struct contract_thread *thread);
void contract_thread_wait(struct contract_thread *thread);
void contract_thread_stop(struct contract_thread *thread);

/* Call @fn once in a new thread on the first CPU. */
int contract_thread_call(void (*fn)(void *arg), void *arg);

/* With preemption on: whether a rival should have preempted the caller by now, and has not. */
static inline bool contract_thread_is_overdue(const struct contract_thread *rival)
{
	return READ_ONCE(rival->is_due) && need_resched();
}

#endif /* _SWGUARD_CONTRACT_THREAD_H */
