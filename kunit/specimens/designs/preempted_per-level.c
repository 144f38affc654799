// SPDX-License-Identifier: GPL-2.0
/*
 * Enables preemption before it counts down, so another task finds room for one.
 *
 * Design: depth=2,per-level
 */

#define OWN_PUT
#define IS_HELD(slot)	(READ_ONCE(*(slot)) >= 2)
#include "../specimen.h"

void guard_put(int rctx)
{
	int *slot = SLOT(rctx);

	UNPIN();
	RELEASE(slot);
}
