// SPDX-License-Identifier: GPL-2.0
/*
 * Enables preemption while interrupts are still off, where that cannot reschedule.
 *
 * Design: masks-irqs
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

static DEFINE_PER_CPU(unsigned long[4], saved);

int guard_get(void)
{
	int level = LEVEL();
	unsigned long flags;

	local_irq_save(flags);
	if (this_cpu_xchg(slots[level], 1)) {
		local_irq_restore(flags);
		return -1;
	}
	PIN();
	this_cpu_write(saved[level], flags);
	return level;
}

void guard_put(int rctx)
{
	unsigned long flags = this_cpu_read(saved[rctx]);

	this_cpu_write(slots[rctx], 0);
	UNPIN();
	local_irq_restore(flags);
}
