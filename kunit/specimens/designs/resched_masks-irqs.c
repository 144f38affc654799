// SPDX-License-Identifier: GPL-2.0
/*
 * Enables preemption while interrupts are still off, where that cannot reschedule.
 *
 * Design: masks-irqs
 */

#define ENTER()			PIN()
#define LEAVE(slot, flags)	({ RELEASE(slot); UNPIN(); local_irq_restore(flags); })
#include "sound_masks-irqs.c"
