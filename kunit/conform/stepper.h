/* SPDX-License-Identifier: GPL-2.0 */
/* Stopping a task at each instruction that it runs. One task can be stepped at a time. */
#ifndef _SWGUARD_STEPPER_H
#define _SWGUARD_STEPPER_H

#include <linux/module.h>
#include <linux/ptrace.h>

/*
 * x86-64 uses the trap flag, and so steps through every function that is called. An NMI can arrive
 * during a step. Other architectures put a kprobe on each instruction of one module.
 */
#define STEPPER_USES_TRAP_FLAG	IS_ENABLED(CONFIG_X86_64)

/*
 * Called for each step, from an exception, with interrupts off. An interrupt that it asks for
 * arrives before the next step, unless the stepped code has interrupts off too, which @irqs_on
 * tells. Returns whether to go on stepping.
 */
typedef bool (*stepper_fn)(void *data, unsigned long ip, bool irqs_on);

/* @code is the module that is to be stepped through. Returns NULL, or why that cannot be done. */
const char *stepper_init(struct module *code);
void stepper_uninit(void);

/* Step through the caller, at any level below NMI, from the one call to the other. */
void stepper_start(stepper_fn fn, void *data);
void stepper_stop(void);

#endif /* _SWGUARD_STEPPER_H */
