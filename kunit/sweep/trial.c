// SPDX-License-Identifier: GPL-2.0
/*
 * One trial: setup(), subject() and intruder(), and check(). If no strike is sent inside the
 * subject, the intruder runs after it, so that check() always finds what it expects.
 */

#include "compat/base.h"
#include "compat/test.h"
#include "foreign.h"
#include "strike.h"
#include "trial.h"
#include "warnings.h"

/* A subject that has left the path to its place is not stepped for ever. */
#define TRAPS_MAX	(8 * SWGUARD_SWEEP_MAX_PLACES)

static enum swguard_resume swguard_trial_stop(void *data, struct pt_regs *regs)
{
	struct swguard_run *run = data;
	struct swguard_trial *trial = &run->trial;
	int depth = trial->frame - kernel_stack_pointer(regs);
	enum swguard_resume resume;

	swguard_run_progress(run);
	if (SWGUARD_KPROBES_TAKES_TRAPS) {
		/* A symbol takes long to look up, and each such function begins with a push. */
		trial->met_kprobe = depth > trial->depth &&
				    swguard_runs_kprobes(instruction_pointer(regs));
		trial->depth = depth;
		if (trial->met_kprobe)
			return SWGUARD_FREE;
	}
	if (!trial->number)
		return swguard_map_record(&run->map, regs, depth);
	if (!trial->sent) {
		if (++trial->traps > TRAPS_MAX)
			return SWGUARD_FREE;
		resume = swguard_map_follow(&run->map, instruction_pointer(regs), depth);
		if (resume != SWGUARD_STAY)
			return resume;
		swguard_strike_send(run);
	}
	return swguard_strike_holds(run, swguard_regs_irqs_on(regs)) ? SWGUARD_STAY : SWGUARD_FREE;
}

int swguard_trial_open(struct swguard_run *run)
{
	return swguard_stepper_open(swguard_trial_stop, run);
}

/*
 * A function that aligns its stack has a depth that depends on where the stack began. So it begins
 * at the same alignment in every trial, however this function was reached.
 */
static void swguard_trial_call_subject(void *data)
{
	struct swguard_run *run = data;
	const struct swguard_sweep *code = run->code;
	char __aligned(128) aligned;

	barrier_data(&aligned);
	run->trial.frame = swguard_stack_pointer();
	swguard_stepper_begin(code->subject, run->trial.start);
	code->subject(code->arg);
	run->trial.landed = READ_ONCE(run->trial.began) && !READ_ONCE(run->trial.strayed);
}

static void swguard_trial_at_level(void *data)
{
	struct swguard_run *run = data;
	unsigned long sleeps = current->nvcsw;

	if (!swguard_call(&run->subject, swguard_trial_call_subject, run))
		swguard_run_fault(run, SWGUARD_UNBALANCED);
	swguard_stepper_end();
	run->trial.slept = current->nvcsw != sleeps;
}

/* Returns false if the sweep has ended meanwhile, so that the test's functions may be gone. */
static bool swguard_trial_enter(struct swguard_run *run, const char *stage)
{
	if (READ_ONCE(run->stop))
		return false;
	WRITE_ONCE(run->trial.stage, stage);
	swguard_run_progress(run);
	return true;
}

/*
 * Whether the subject runs at the lowest real-time priority. While it is recorded, a reschedule
 * would put the scheduler on the map. Under a strike by a thread, it must not be an ordinary task:
 * real-time throttling and the fair server can let one of those run before any real-time thread.
 */
static bool swguard_trial_is_real_time(const struct swguard_run *run)
{
	if (!run->trial.number)
		return run->trial.start == SWGUARD_STEP;
	return swguard_strike_of(run->strike)->masked_by & SWGUARD_PREEMPTION_OFF;
}

static void swguard_trial_run(struct swguard_run *run, unsigned int number,
			      enum swguard_resume start)
{
	const struct swguard_sweep *code = run->code;

	if (READ_ONCE(run->killed))
		WRITE_ONCE(run->stop, true);
	if (READ_ONCE(run->stop))
		return;
	run->trial = (struct swguard_trial){
		.number = number,
		.ip = number ? run->map.places[number].ip : 0,
		.start = start,
		.stage = "setup",
	};
	swguard_run_progress(run);
	if (code->setup)
		code->setup(code->arg);

	if (!swguard_trial_enter(run, "subject"))
		return;
	swguard_strike_prepare(run);
	if (swguard_trial_is_real_time(run)) {
		sched_set_fifo_low(current);
		/* A strike can only wake "near" if that has been left to go back to sleep. */
		schedule();
	}
	swguard_run_at(code->level, swguard_trial_at_level, run);
	if (swguard_trial_is_real_time(run))
		sched_set_normal(current, 0);

	swguard_trial_enter(run, "intruder");
	swguard_strike_finish(run);

	if (swguard_trial_enter(run, "check") && !code->check(code->arg))
		swguard_run_fault(run, SWGUARD_CHECK_FAILED);
	if (!READ_ONCE(run->stop) && swguard_warnings_read())
		swguard_run_fault(run, SWGUARD_WARNED);
	cond_resched();
}

void swguard_trial_undisturbed(struct swguard_run *run)
{
	swguard_trial_run(run, 0, SWGUARD_FREE);
}

/* Returns whether run->map has all of the subject, and nothing else. */
bool swguard_trial_record(struct swguard_run *run)
{
	swguard_map_begin(&run->map, run->code->subject);
	swguard_trial_run(run, 0, SWGUARD_STEP);
	run->map.complete &= !run->trial.slept;
	if (run->map.complete)
		swguard_map_index(&run->map);
	return run->map.complete;
}

void swguard_trial_strike(struct swguard_run *run, unsigned int number)
{
	swguard_trial_run(run, number, swguard_map_set_out(&run->map, number));
}
