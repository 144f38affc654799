// SPDX-License-Identifier: GPL-2.0
/* The put keeps its level in a variable that an interrupt's put overwrites. */

#define OWN_PUT
#include "specimen.h"

static DEFINE_PER_CPU(int, leaving);

void guard_put(int rctx)
{
	this_cpu_write(leaving, rctx);
	barrier();
	*SLOT(this_cpu_read(leaving)) = 0;
	UNPIN();
}
