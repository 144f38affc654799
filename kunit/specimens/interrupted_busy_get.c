// SPDX-License-Identifier: GPL-2.0
/* Refuses every level for as long as a get is under way. */

#define OWN_GET
#include "specimen.h"

static DEFINE_PER_CPU(int, getting);

int guard_get(void)
{
	int level = LEVEL(), rctx = -1;

	PIN();
	if (this_cpu_inc_return(getting) == 1 && !IS_HELD(SLOT(level))) {
		++*SLOT(level);
		rctx = level;
	}
	barrier();
	this_cpu_dec(getting);
	if (rctx < 0)
		UNPIN();
	return rctx;
}
