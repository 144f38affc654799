// SPDX-License-Identifier: GPL-2.0
/* Finding the design of a guard, by counting the gets that it admits. Nothing is judged here. */

#include <linux/slab.h>

#include "../contract/thread.h"
#include "../contract/trial.h"
#include "measure.h"

#define ALL_LEVELS	GENMASK(SWGUARD_NMI, SWGUARD_TASK)
#define MASKABLE_LEVELS	GENMASK(SWGUARD_HARDIRQ, SWGUARD_TASK)

struct measurement {
	struct contract_trial trial;
	struct contract_design *design;
	int capacity;	/* how many gets a free task level admits */
};

/* This takes one get, and comes first, so it also works for a guard that jams. */
static void measure_masks(struct measurement *m)
{
	struct contract_sight *saw = &m->trial.saw;

	contract_trial_run(&m->trial, SWGUARD_TASK, 1, contract_watch_masks);
	if (!saw->admitted)
		return;
	m->design->masks_irqs = saw->held_masked;
	m->design->caller_pins = IS_ENABLED(CONFIG_PREEMPT_COUNT) && saw->held_depth <= 0 &&
				 !saw->held_masked;
}

/* scripts/lib/judge.sh looks for a WARN() between the last two of these lines. */
static void log_gets_until_refused(struct contract_trial *trial)
{
	struct contract_holds *holds = &trial->holds[SWGUARD_TASK];

	do
		pr_warn("conform: get\n");
	while (contract_get(holds) && holds->count < CONTRACT_MAX_HOLDS);
	if (holds->last < 0)
		pr_warn("conform: refused\n");
	contract_put_all(holds);
}

static void measure_warning(void *data)
{
	struct measurement *m = data;

	contract_trial_run(&m->trial, SWGUARD_TASK, 0, log_gets_until_refused);
}

static void measure_levels(struct measurement *m)
{
	struct contract_sight *saw = &m->trial.saw;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		if (!contract_trial_run(&m->trial, level, CONTRACT_MAX_HOLDS,
					contract_take_and_put))
			continue;
		/* A guard that is too deep for any design gets none, and so breaks "refuse". */
		if (level == SWGUARD_TASK)
			m->capacity = saw->admitted <= CONTRACT_MAX_DEPTH ? saw->admitted : 1;
		if (level == SWGUARD_NMI && !saw->admitted)
			m->design->no_nmi = true;
		else
			m->design->token |= saw->has_token || saw->refusal < -1;
	}
}

/* Later scenarios leave preemption on for such a guard. */
static void measure_owner(struct measurement *m)
{
	struct contract_trial *trial = &m->trial;

	trial->intruder_gets = m->capacity;
	contract_trial_run(trial, SWGUARD_TASK, m->capacity, contract_hold_for_rival);
	m->design->per_task = trial->saw.intruded == m->capacity && trial->saw.admitted > 0;
	m->design->caller_pins &= !m->design->per_task;
}

/* Give one slot to @levels, and to all that share a slot with any of them. */
static void measure_join(struct contract_design *design, unsigned int levels)
{
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		if (levels & BIT(level))
			levels |= design->shares[level];
	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		if (levels & BIT(level))
			design->shares[level] = levels & ~BIT(level);
}

/* Over a full level, one with its slot has no room. Any other lacks the transition slot. */
static void measure_pair(struct measurement *m, int level, int intruder)
{
	struct contract_trial *trial = &m->trial;

	trial->intruder = intruder;
	trial->intruder_gets = m->capacity;
	contract_trial_run(trial, level, m->capacity, contract_hold_for_intruder);
	if (!trial->saw.intruded)
		measure_join(m->design, BIT(level) | BIT(intruder));
	else if (trial->saw.intruded == m->capacity - 1)
		m->design->transition = true;
}

static void measure_slots(struct measurement *m)
{
	struct contract_design *design = m->design;
	int level, intruder;

	for (level = 0; level < SWGUARD_NMI; level++)
		for (intruder = level + 1; intruder < SWGUARD_NR_LEVELS; intruder++)
			measure_pair(m, level, intruder);
	design->depth = m->capacity - design->transition;

	/* For levels that can never meet in a hold, take what needs the fewest words. */
	if (design->masks_irqs && design->depth > 1)
		measure_join(design, MASKABLE_LEVELS);
	if ((design->no_nmi || m->trial.unreached & BIT(SWGUARD_NMI)) &&
	    (design->shares[SWGUARD_TASK] | BIT(SWGUARD_TASK)) == MASKABLE_LEVELS)
		measure_join(design, ALL_LEVELS);
}

static void measure(void *data)
{
	struct measurement *m = data;

	measure_masks(m);
	measure_warning(m);
	measure_levels(m);
	if (!m->capacity)
		return;
	measure_owner(m);
	measure_slots(m);
}

static int measure_with(void (*fn)(void *m), struct contract_guard *guard)
{
	struct measurement *m = kzalloc(sizeof(*m), GFP_KERNEL);
	int err;

	if (!m)
		return -ENOMEM;
	contract_trial_init(&m->trial, guard);
	m->design = &guard->design;
	err = contract_thread_call(fn, m);
	kfree(m);
	return err;
}

int measure_design(struct contract_guard *guard)
{
	return measure_with(measure, guard);
}

int measure_first_refusal(struct contract_guard *guard)
{
	return measure_with(measure_warning, guard);
}
