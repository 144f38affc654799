// SPDX-License-Identifier: GPL-2.0
/*
 * Makes its token from the CPU that it was on before it disabled preemption.
 *
 * Design: token
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

int guard_get(void)
{
	int level = LEVEL(), cpu = raw_smp_processor_id();

	PIN();
	if (this_cpu_xchg(slots[level], 1)) {
		UNPIN();
		return -EBUSY;
	}
	return 4 * cpu + level;
}

void guard_put(int token)
{
	per_cpu(slots, token / 4)[token % 4] = 0;
	UNPIN();
}
