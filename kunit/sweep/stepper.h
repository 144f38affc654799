/* SPDX-License-Identifier: GPL-2.0 */
/* Stopping one function, with all that it calls, before its instructions. It stays on one CPU. */
#ifndef _SWGUARD_SWEEP_STEPPER_H
#define _SWGUARD_SWEEP_STEPPER_H

#include "arch.h"

/* How the stopped code goes on. */
enum swguard_resume {
	SWGUARD_FREE,	/* with no more stops */
	SWGUARD_RUN,	/* to the breakpoint. An interrupt can stop there too. */
	SWGUARD_STEP,	/* by one instruction. Stops may end at a context switch. */
	SWGUARD_FINISH,	/* from a function's entry to its return, or else as SWGUARD_STEP */
	SWGUARD_STAY,	/* not at all: it takes any interrupts, and stops again */
};

/* Runs in a debug exception, which can be anywhere that an NMI can. */
typedef enum swguard_resume (*swguard_stop_fn)(void *data, struct pt_regs *regs);

#if SWGUARD_CAN_STEP

/* The caller of these two is a kernel thread on the CPU of the code, and may sleep. */
int swguard_stepper_open(swguard_stop_fn fn, void *data);
bool swguard_stepper_break_at(unsigned long ip);

/* Just before @entry is called, and once it has returned. */
void swguard_stepper_begin(void (*entry)(void *arg), enum swguard_resume resume);
void swguard_stepper_end(void);

/* From any task. The stepper need not be open. */
void swguard_stepper_close(void);

void swguard_stepper_init(void);
void swguard_stepper_uninit(void);

#else

static inline int swguard_stepper_open(swguard_stop_fn fn, void *data) { return -EOPNOTSUPP; }
static inline bool swguard_stepper_break_at(unsigned long ip) { return false; }
static inline void swguard_stepper_begin(void (*entry)(void *arg), enum swguard_resume resume) { }
static inline void swguard_stepper_end(void) { }
static inline void swguard_stepper_close(void) { }
static inline void swguard_stepper_init(void) { }
static inline void swguard_stepper_uninit(void) { }

#endif

#endif /* _SWGUARD_SWEEP_STEPPER_H */
