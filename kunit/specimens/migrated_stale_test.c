// SPDX-License-Identifier: GPL-2.0
/* Takes the right slot, but can be refused by the holder on a CPU that it has just left. */

#define OWN_GET
#include "specimen.h"

int guard_get(void)
{
	int level = LEVEL();

	if (IS_HELD(SLOT(level)))
		return -1;
	PIN();
	++*SLOT(level);
	return level;
}
