/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one sweep.
 *
 * The caller only waits. A thread of ours, the runner, calls setup(), subject() and check() on the
 * CPU "home". So the caller can return an error if that thread crashes or never comes back. Two
 * more threads serve the strikes that need a task: "near" on the same CPU, and "far" on the CPU
 * "away".
 */
#ifndef _SWGUARD_SWEEP_RUN_H
#define _SWGUARD_SWEEP_RUN_H

#include <linux/completion.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>

#include "../helper/run_at.h"
#include "call.h"
#include "map.h"
#include "thread.h"

/* Why a trial has failed. From SWGUARD_HUNG on, the sweep cannot go on. */
enum swguard_fault {
	SWGUARD_NO_FAULT,
	SWGUARD_CHECK_FAILED,
	SWGUARD_UNBALANCED,
	SWGUARD_WARNED,
	SWGUARD_HUNG,
	SWGUARD_CRASHED,
};

/**
 * struct swguard_trial - one call of each of the four functions
 * @number: the place to strike, from 1; or 0 to send the strike after the subject has returned
 * @ip: the address of that place
 * @caller: for a report: the last place up to that one that is in a module, or 0
 * @start: how the stepper begins
 * @stage: the name of the function that the runner is in, or last was in
 * @culprit: the name of the one that has hung or crashed, or NULL
 * @frame: the stack pointer of the subject's caller, from which stack depths are measured
 * @traps: how often the subject has been stopped on its way to the place
 * @depth: of the subject's stack at its last stop, where @met_kprobe needs it
 * @met_kprobe: it has come to a kprobe, through which this kernel cannot be stepped
 * @sent: the strike has been sent
 * @sent_late: that was after the subject had returned
 * @interrupted: the strike's irq_work has run
 * @far_waits: the thread "far" is spinning
 * @began: the intruder has been called
 * @ended: it has returned, or has been abandoned
 * @strayed: the softirq was left to ksoftirqd, which runs when the scheduler pleases
 * @landed: the strike has arrived as it was meant to, before the subject returned
 * @delayed: the intruder has had to wait for the subject
 * @slept: the subject has slept
 * @polls: how often the intruder has been seen to be running
 * @since: when the strike was sent, and then when the intruder was first seen to have begun
 * @intruder_ns: how long the intruder took
 * @fault: the worst thing that has happened
 */
struct swguard_trial {
	unsigned int number;
	unsigned long ip, caller;
	enum swguard_resume start;
	const char *stage, *culprit;
	unsigned long frame;
	unsigned int traps;
	int depth;
	bool met_kprobe;
	bool sent, sent_late, interrupted, far_waits, began, ended, strayed, landed, delayed, slept;
	unsigned int polls;
	u64 since, intruder_ns;
	enum swguard_fault fault;
};

/**
 * struct swguard_run - one call of swguard_sweep()
 * @rcu: for freeing it, because notifiers on any CPU can look at it
 * @sweep: a copy of the caller's request
 * @result: the caller gets a copy of this
 * @err: what the caller returns
 * @first: the failure that @result names, if it has a fault
 * @home: the subject's CPU
 * @away: another online CPU, or @home if there is none
 * @runner: see above
 * @near: see above
 * @far: see above
 * @code: &@sweep, or the functions with which a strike is tried out first
 * @strike: the SWGUARD_STRIKE_* value that is being swept
 * @patience_ns: how long the subject stands still for an intruder that does not return
 * @map: the subject's places
 * @trial: the current trial
 * @subject: the call of the subject
 * @intruder: the call of the intruder
 * @irq: begins each strike that comes from the subject's own CPU, except an NMI
 * @tasklet: the strike of a softirq
 * @nmi: the strike of an NMI
 * @intruded: completed with @trial.ended, except from an NMI
 * @progress: changes as long as the sweep does not hang
 * @killed: the caller has been killed, so this trial is the last
 * @stop: this trial is over too, and nobody waits for anybody any more
 * @hung: the watchdog has found no progress
 * @given_up: the watchdog has stopped waiting for threads that sleep
 */
struct swguard_run {
	struct rcu_head rcu;
	struct swguard_sweep sweep;
	struct swguard_sweep_result result;
	int err;
	struct swguard_trial first;

	unsigned int home, away;
	struct swguard_thread runner, near, far;

	const struct swguard_sweep *code;
	unsigned int strike;
	u64 patience_ns;
	struct swguard_map map;
	struct swguard_trial trial;
	struct swguard_call subject, intruder;

	struct irq_work irq;
	struct tasklet_struct tasklet;
	struct swguard_request nmi;
	struct completion intruded;

	unsigned long progress;
	bool killed, stop, given_up;
	int hung;
};

static inline void swguard_run_progress(struct swguard_run *run)
{
	WRITE_ONCE(run->progress, run->progress + 1);
}

/* Any context. Keeps the worst fault of the trial. */
static inline void swguard_run_fault(struct swguard_run *run, enum swguard_fault fault)
{
	enum swguard_fault old;

	do
		old = READ_ONCE(run->trial.fault);
	while (old < fault && cmpxchg(&run->trial.fault, old, fault) != old);
	if (fault >= SWGUARD_HUNG)
		WRITE_ONCE(run->stop, true);
}

#endif /* _SWGUARD_SWEEP_RUN_H */
