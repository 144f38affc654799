// SPDX-License-Identifier: GPL-2.0
/* Takes the slot before it disables preemption. */

#define OWN_GET
#include "specimen.h"

int guard_get(void)
{
	int level = LEVEL();

	if (this_cpu_cmpxchg(slots[level], 0, 1))
		return -1;
	PIN();
	return level;
}
