/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_WATCHDOG_H
#define _SWGUARD_SWEEP_WATCHDOG_H

#include "run.h"

void swguard_watchdog_start(struct swguard_run *run);
void swguard_watchdog_stop(void);

/* From an NMI. Returns whether the watchdog had asked for one. */
bool swguard_watchdog_in_nmi(struct pt_regs *regs);

#endif /* _SWGUARD_SWEEP_WATCHDOG_H */
