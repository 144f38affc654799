// SPDX-License-Identifier: GPL-2.0
/* Finds its CPU's slot before it disables preemption, and so can take another CPU's. */

#define OWN_GET
#include "specimen.h"

int guard_get(void)
{
	int level = LEVEL(), *slot = SLOT(level);

	if (*slot)
		return -1;
	PIN();
	*slot = 1;
	return level;
}
