// SPDX-License-Identifier: GPL-2.0
/*
 * Holds with interrupts off, and leaves the preempt count alone.
 *
 * Design: masks-irqs
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

#ifndef ENTER
#define ENTER()			barrier()
#endif
#ifndef LEAVE
#define LEAVE(slot, flags)	({ RELEASE(slot); local_irq_restore(flags); })
#endif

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
	ENTER();
	this_cpu_write(saved[level], flags);
	return level;
}

void guard_put(int rctx)
{
	unsigned long flags = this_cpu_read(saved[rctx]);
	int *slot = SLOT(rctx);

	LEAVE(slot, flags);
}
