/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_REPORT_H
#define _SWGUARD_SWEEP_REPORT_H

#include "run.h"

/* Returns @err. An error replaces an earlier -EOPNOTSUPP, and no other. */
__printf(3, 4) int swguard_report_error(struct swguard_run *run, int err, const char *fmt, ...);

/* Count run->trial: as the trial of one place, or as one in which nothing overlapped. */
void swguard_report_place(struct swguard_run *run);
void swguard_report_undisturbed(struct swguard_run *run);

/* Note which function has hung or crashed, before it is made to return. */
void swguard_report_blame(struct swguard_run *run);

/* Log where the current trial is, from any context, because the machine may not survive it. */
void swguard_report_now(struct swguard_run *run, const char *what);

/* No trial is running any more. Completes and logs run->result. */
void swguard_report_end(struct swguard_run *run);

#endif /* _SWGUARD_SWEEP_REPORT_H */
