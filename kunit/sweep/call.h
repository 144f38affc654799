/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_CALL_H
#define _SWGUARD_SWEEP_CALL_H

#include "arch.h"

/**
 * struct swguard_call - a call of a test's function, from which an interrupt can force a return
 * @task: the task in which the function is running, or NULL
 * @exit: the registers with which the call returns
 * @masked_samples: how often swguard_call_abandon() has found interrupts disabled
 */
struct swguard_call {
	struct task_struct *task;
	struct swguard_exit exit;
	unsigned int masked_samples;
};

bool swguard_call(struct swguard_call *call, void (*fn)(void *arg), void *arg);
bool swguard_call_abandon(struct swguard_call *call, struct pt_regs *regs);

#endif /* _SWGUARD_SWEEP_CALL_H */
