// SPDX-License-Identifier: GPL-2.0
/*
 * An interrupt's put frees the transition slot as well as its own.
 *
 * Design: transition
 */

#define CLEAR(held, rctx) ({								\
	int __own = (held) & TRANSITION && !((held) & (BIT(rctx) - 1)) ? 0 : BIT(rctx);	\
											\
	this_cpu_and(slots[0], ~(TRANSITION | __own));					\
})
#include "sound_transition.c"
