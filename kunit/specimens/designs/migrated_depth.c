// SPDX-License-Identifier: GPL-2.0
/*
 * Finds its counter before it disables preemption, and so can count on another CPU.
 *
 * Design: depth=3
 */

#define OWN_GET
#define SLOT(level)	raw_cpu_ptr(slots)
#include "../specimen.h"

int guard_get(void)
{
	int *count = SLOT(0);

	OPTIMIZER_HIDE_VAR(count);
	PIN();
	if (++*count <= 3)
		return LEVEL();
	--*count;
	UNPIN();
	return -1;
}
