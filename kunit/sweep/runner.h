/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_RUNNER_H
#define _SWGUARD_SWEEP_RUNNER_H

#include "thread.h"

void swguard_runner(struct swguard_thread *thread);

#endif /* _SWGUARD_SWEEP_RUNNER_H */
