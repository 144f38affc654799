// SPDX-License-Identifier: GPL-2.0
/* The get masks interrupts around a variable that all levels share, and forgets NMIs. */

#define OWN_GET
#include "specimen.h"

static DEFINE_PER_CPU(int, entering);

int guard_get(void)
{
	unsigned long flags;
	int rctx = -1;

	local_irq_save(flags);
	this_cpu_write(entering, LEVEL());
	barrier();
	if (!IS_HELD(SLOT(LEVEL()))) {
		PIN();
		rctx = this_cpu_read(entering);
		++*SLOT(rctx);
	}
	local_irq_restore(flags);
	return rctx;
}
