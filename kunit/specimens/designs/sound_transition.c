// SPDX-License-Identifier: GPL-2.0
/*
 * Has a bit for each level and one above those, and puts by clearing the highest that is set.
 *
 * Design: transition
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

#define TRANSITION	BIT(4)

#ifndef CLEAR
#define CLEAR(held, rctx)	this_cpu_write(slots[0], (held) & ~BIT(__fls(held)))
#endif

int guard_get(void)
{
	int held, bit = BIT(LEVEL());

	PIN();
	held = this_cpu_read(slots[0]);
	if (held & bit)
		bit = TRANSITION;
	if (held & bit) {
		UNPIN();
		return -1;
	}
	this_cpu_write(slots[0], held | bit);
	return LEVEL();
}

void guard_put(int rctx)
{
	int held = this_cpu_read(slots[0]);

	CLEAR(held, rctx);
	UNPIN();
}
