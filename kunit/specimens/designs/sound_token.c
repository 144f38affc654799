// SPDX-License-Identifier: GPL-2.0
/*
 * Returns the number of its slot among those of all CPUs, or an errno.
 *
 * Design: token
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

#ifndef GET_CPU
#define GET_CPU()	get_cpu()
#endif

int guard_get(void)
{
	int level = LEVEL(), cpu = GET_CPU();

	if (this_cpu_xchg(slots[level], 1)) {
		put_cpu();
		return -EBUSY;
	}
	return 4 * cpu + level;
}

void guard_put(int token)
{
	per_cpu(slots, token / 4)[token % 4] = 0;
	UNPIN();
}
