// SPDX-License-Identifier: GPL-2.0
/* Broken in no way, but long: with lockdep, masking interrupts takes many instructions. */

#define OWN_GET
#include "specimen.h"

int guard_get(void)
{
	unsigned long flags;
	int rctx = -1;

	local_irq_save(flags);
	if (!IS_HELD(SLOT(LEVEL()))) {
		PIN();
		rctx = LEVEL();
		++*SLOT(rctx);
	}
	local_irq_restore(flags);
	return rctx;
}
