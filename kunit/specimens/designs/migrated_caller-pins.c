// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the address of its slot in a variable that the other CPUs write too.
 *
 * Design: caller-pins
 */

#define OWN_GET
#define PIN()		barrier()
#define UNPIN()		barrier()
#include "../specimen.h"

static int *found[4];

int guard_get(void)
{
	int level = LEVEL();

	WRITE_ONCE(found[level], SLOT(level));
	return xchg(READ_ONCE(found[level]), 1) ? -1 : level;
}
