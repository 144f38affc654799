// SPDX-License-Identifier: GPL-2.0
/*
 * Clears the bit that was the highest when it looked, which an interrupt may have changed since.
 *
 * Design: transition
 */

#define CLEAR(held, rctx)	this_cpu_and(slots[0], ~BIT(__fls(held)))
#include "sound_transition.c"
