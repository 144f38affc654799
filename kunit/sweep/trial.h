/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_TRIAL_H
#define _SWGUARD_SWEEP_TRIAL_H

#include "run.h"

/* All run in the runner, and leave what has happened in run->trial. */
int swguard_trial_open(struct swguard_run *run);
void swguard_trial_undisturbed(struct swguard_run *run);
bool swguard_trial_record(struct swguard_run *run);
void swguard_trial_strike(struct swguard_run *run, unsigned int number);

#endif /* _SWGUARD_SWEEP_TRIAL_H */
