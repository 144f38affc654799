// SPDX-License-Identifier: GPL-2.0
/*
 * Counts first, and takes that back if the count is too high.
 *
 * Design: depth=3
 */

#define OWN_GET
#define SLOT(level)	raw_cpu_ptr(slots)
#include "../specimen.h"

int guard_get(void)
{
	PIN();
	if (this_cpu_inc_return(slots[0]) <= 3)
		return LEVEL();
	this_cpu_dec(slots[0]);
	UNPIN();
	return -1;
}
