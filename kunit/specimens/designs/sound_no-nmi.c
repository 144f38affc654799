// SPDX-License-Identifier: GPL-2.0
/*
 * Refuses NMIs, and masks interrupts around a variable that the other levels share.
 *
 * Design: no-nmi
 */

#define OWN_GET
#include "../specimen.h"

#ifndef MASK
#define MASK(flags)	local_irq_save(flags)
#endif

static DEFINE_PER_CPU(int, entering);

int guard_get(void)
{
	unsigned long flags;
	int rctx = -1;

	if (in_nmi())
		return -1;
	PIN();
	MASK(flags);
	this_cpu_write(entering, LEVEL());
	barrier();
	if (!IS_HELD(SLOT(LEVEL()))) {
		rctx = this_cpu_read(entering);
		++*SLOT(rctx);
	}
	if (!irqs_disabled_flags(flags) && irqs_disabled())
		local_irq_enable();
	if (rctx < 0)
		UNPIN();
	return rctx;
}
