/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_STRIKE_H
#define _SWGUARD_SWEEP_STRIKE_H

#include "run.h"

#define SWGUARD_ALL_STRIKES	(2 * SWGUARD_STRIKE_CPU - 1)

/**
 * struct swguard_strike - facts about one SWGUARD_STRIKE_* value
 * @name: for messages
 * @top_level: the highest level of a subject that it can strike
 * @masked_by: the SWGUARD_*_OFF values that delay it
 * @why_not: the likely reason, if it turns out not to work
 */
struct swguard_strike {
	const char *name;
	int top_level;
	u8 masked_by;
	const char *why_not;
};

const struct swguard_strike *swguard_strike_of(unsigned int strike);

int swguard_strike_init(struct swguard_run *run);
bool swguard_strike_select(struct swguard_run *run, unsigned int strike);

/* One trial: from the runner, from a stop of the subject twice, and from the runner again. */
void swguard_strike_prepare(struct swguard_run *run);
void swguard_strike_send(struct swguard_run *run);
bool swguard_strike_holds(struct swguard_run *run, bool irqs_on);
void swguard_strike_finish(struct swguard_run *run);

#endif /* _SWGUARD_SWEEP_STRIKE_H */
