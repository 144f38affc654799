// SPDX-License-Identifier: GPL-2.0
/*
 * A broken guard may leak or lose a preempt count, or change the interrupt flag. Both are put back
 * after each scenario, because a verdict is of more use than a crash.
 */

#include <swguard/kunit.h>

#include "thread.h"
#include "trial.h"

/* This many preempt counts keep a put that enables too often from reaching zero. */
#define CUSHION	8

struct contract_call {
	struct contract_trial *trial;
	contract_scenario *scenario;
};

void contract_trial_init(struct contract_trial *trial, const struct contract_guard *guard)
{
	int level;

	memset(trial, 0, sizeof(*trial));
	trial->guard = guard;
	trial->other_task.guard = guard;
	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		trial->holds[level].guard = guard;
}

static void contract_set_masks(int depth, unsigned long flags)
{
	while (contract_preempt_depth() < depth)
		preempt_disable();
	local_irq_disable();
	local_irq_restore(flags);
	while (contract_preempt_depth() > depth)
		preempt_enable();
}

/* On PREEMPT_RT, a softirq can only interrupt a hold that leaves preemption on. */
static void contract_call_cushioned(void *data)
{
	const struct contract_call *call = data;
	const struct contract_design *design = &call->trial->guard->design;
	int before = contract_preempt_depth(), i;
	unsigned long flags;

	local_save_flags(flags);
	for (i = 0; i < CUSHION && (design->caller_pins || !design->per_task); i++)
		preempt_disable();
	call->scenario(call->trial);
	contract_set_masks(before, flags);
}

static bool contract_trial_uses(const struct contract_trial *trial, int level)
{
	return level != SWGUARD_NMI || !trial->guard->design.no_nmi;
}

bool contract_trial_enter(struct contract_trial *trial, int level, contract_scenario *scenario)
{
	struct contract_call call = { trial, scenario };

	return contract_trial_uses(trial, level) &&
	       !swguard_run_at(level, contract_call_cushioned, &call);
}

bool contract_trial_run(struct contract_trial *trial, int level, int gets,
			contract_scenario *scenario)
{
	trial->saw = (struct contract_sight){ CONTRACT_NOT_RUN, CONTRACT_NOT_RUN };
	trial->level = level;
	trial->gets = gets;
	if (contract_trial_enter(trial, level, scenario))
		return true;
	if (contract_trial_uses(trial, level))
		trial->unreached |= BIT(level);
	return false;
}

struct contract_holds *contract_trial_take(struct contract_trial *trial)
{
	struct contract_holds *holds = &trial->holds[trial->level];
	struct contract_sight *saw = &trial->saw;

	saw->admitted = contract_take(holds, trial->gets);
	saw->has_token = contract_has_token(holds, trial->level, &saw->token);
	saw->refusal = min(holds->last, 0);
	return holds;
}

void contract_take_and_put(struct contract_trial *trial)
{
	contract_put_all(contract_trial_take(trial));
}

static void contract_intrude_with(struct contract_trial *trial, struct contract_holds *holds)
{
	trial->saw.intruded = contract_take(holds, trial->intruder_gets);
	contract_put_all(holds);
}

static void contract_in_interrupt(struct contract_trial *trial)
{
	contract_intrude_with(trial, &trial->holds[trial->intruder]);
}

int contract_trial_intrude(struct contract_trial *trial)
{
	contract_trial_enter(trial, trial->intruder, contract_in_interrupt);
	return trial->saw.intruded;
}

void contract_hold_for_intruder(struct contract_trial *trial)
{
	struct contract_holds *holds = contract_trial_take(trial);

	contract_trial_intrude(trial);
	contract_put_all(holds);
}

static void contract_in_other_task(struct contract_trial *trial)
{
	contract_intrude_with(trial, &trial->other_task);
}

static void contract_rival(void *trial)
{
	contract_trial_enter(trial, SWGUARD_TASK, contract_in_other_task);
}

/*
 * Another task can only show whose a hold is by running on this CPU during the hold. So whatever
 * the guard has disabled is enabled meanwhile, unless it also holds a lock that forbids that.
 */
void contract_hold_for_rival(struct contract_trial *trial)
{
	int cushion = contract_preempt_depth(), held_depth, intruded = CONTRACT_NOT_RUN;
	unsigned long flags, held_flags;
	struct contract_thread rival;
	struct contract_holds *holds;
	bool may_sleep, woken = false;

	local_save_flags(flags);
	contract_set_masks(0, flags);
	if (contract_thread_start_rival(&rival, contract_rival, trial))
		return;
	contract_set_masks(cushion, flags);

	holds = contract_trial_take(trial);
	held_depth = contract_preempt_depth();
	local_save_flags(held_flags);
	may_sleep = !lockdep_depth(current) && !rcu_preempt_depth() && !softirq_count();
	if (may_sleep || (held_depth == cushion && !irqs_disabled())) {
		contract_set_masks(0, flags);
		contract_thread_wake(&rival);
		if (may_sleep)
			contract_thread_wait(&rival);
		else
			woken = true;
		intruded = READ_ONCE(trial->saw.intruded);
		contract_set_masks(held_depth, held_flags);
	}
	contract_put_all(holds);

	contract_set_masks(0, flags);
	if (woken)
		contract_thread_wait(&rival);
	contract_thread_stop_rival(&rival);
	trial->saw.intruded = intruded;
}

static void contract_note_hold(struct contract_sight *saw, int depth, bool irqs_off)
{
	saw->held_depth = min(saw->held_depth, contract_preempt_depth() - depth);
	saw->held_masked &= !!irqs_disabled();
	saw->held_changed |= !!irqs_disabled() != irqs_off;
}

void contract_watch_masks(struct contract_trial *trial)
{
	struct contract_holds *holds = &trial->holds[trial->level];
	struct contract_sight *saw = &trial->saw;
	int depth = contract_preempt_depth();
	bool irqs_off = irqs_disabled();

	saw->held_depth = INT_MAX;
	saw->held_masked = true;
	while (holds->count < trial->gets && contract_get(holds))
		contract_note_hold(saw, depth, irqs_off);
	saw->admitted = holds->count;
	while (holds->count) {
		contract_note_hold(saw, depth, irqs_off);
		contract_put(holds);
	}
	saw->final_depth = contract_preempt_depth() - depth;
	saw->final_changed = !!irqs_disabled() != irqs_off;
}
