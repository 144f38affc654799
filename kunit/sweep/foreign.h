/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_FOREIGN_H
#define _SWGUARD_SWEEP_FOREIGN_H

#include <linux/types.h>

/* From a stop of the subject, at the first instruction of a function. */
bool swguard_is_foreign(unsigned long ip);

/* From a stop too: whether this is in a function that is about to run the handlers of a kprobe. */
bool swguard_runs_kprobes(unsigned long ip);

#endif /* _SWGUARD_SWEEP_FOREIGN_H */
