/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_TROUBLE_H
#define _SWGUARD_SWEEP_TROUBLE_H

#include "run.h"

/* Blame an oops or a panic on this run, or on none. Free a run only by RCU. */
void swguard_trouble_watch(struct swguard_run *run);

void swguard_trouble_init(void);
void swguard_trouble_uninit(void);

#endif /* _SWGUARD_SWEEP_TROUBLE_H */
