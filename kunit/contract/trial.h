/* SPDX-License-Identifier: GPL-2.0 */
/* Using a guard at rest. A scenario runs at a real level. These only record what they see. */
#ifndef _SWGUARD_CONTRACT_TRIAL_H
#define _SWGUARD_CONTRACT_TRIAL_H

#include "holds.h"

/* In place of a count, if the gets could not be made. */
#define CONTRACT_NOT_RUN	(-1)

/**
 * struct contract_sight - what one scenario has seen
 * @admitted: how many gets were admitted at the scenario's own level
 * @intruded: how many in the interrupt, or in the other task
 * @has_token: one of the first has returned @token, which is not its level
 * @token: see above
 * @refusal: what the get after them has returned, or 0 if none was refused
 * @held_depth: the least that the holds have added to the preempt count
 * @final_depth: what the puts have left of that
 * @held_masked: interrupts were off as long as there was a hold
 * @held_changed: the interrupt flag has changed during a hold
 * @final_changed: the puts have left it changed
 */
struct contract_sight {
	int admitted, intruded;
	bool has_token;
	int token, refusal;
	int held_depth, final_depth;
	bool held_masked, held_changed, final_changed;
};

/**
 * struct contract_trial - the use of one guard by a bound thread and its interrupts
 * @guard: the guard
 * @holds: those of each level
 * @other_task: those of a second thread
 * @level: where the scenario runs
 * @gets: how many gets it makes at most
 * @intruder: the level of the interrupt, if the scenario has one
 * @intruder_gets: how many gets that, or the other task, makes at most
 * @saw: what the last scenario has seen
 * @unreached: a bit for each level that this machine could not enter
 */
struct contract_trial {
	const struct contract_guard *guard;
	struct contract_holds holds[SWGUARD_NR_LEVELS], other_task;
	int level, gets, intruder, intruder_gets;
	struct contract_sight saw;
	unsigned int unreached;
};

typedef void contract_scenario(struct contract_trial *trial);

void contract_trial_init(struct contract_trial *trial, const struct contract_guard *guard);

/* Call @scenario at @level, from any lower one. Returns false if that cannot be done from here. */
bool contract_trial_enter(struct contract_trial *trial, int level, contract_scenario *scenario);
/* The same from the bound thread, with @trial->saw cleared first. */
bool contract_trial_run(struct contract_trial *trial, int level, int gets,
			contract_scenario *scenario);

/* For scenarios: make their gets, and have the interrupt make and put its own. */
struct contract_holds *contract_trial_take(struct contract_trial *trial);
int contract_trial_intrude(struct contract_trial *trial);

/* Scenarios. Each puts all that it has got. */
void contract_take_and_put(struct contract_trial *trial);
void contract_hold_for_intruder(struct contract_trial *trial);
void contract_hold_for_rival(struct contract_trial *trial);
void contract_watch_masks(struct contract_trial *trial);

#endif /* _SWGUARD_CONTRACT_TRIAL_H */
