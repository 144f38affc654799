/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWG_NOISE_H
#define _SWG_NOISE_H

#include "target_abi.h"

/* Start, change or stop the timer. Its interrupt calls fire() with a struct swg_fire. */
int swg_noise_set(const struct swg_noise *wanted, void (*fire)(void *));

#endif /* _SWG_NOISE_H */
