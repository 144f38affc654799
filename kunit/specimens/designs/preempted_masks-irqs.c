// SPDX-License-Identifier: GPL-2.0
/*
 * Enables interrupts, and with them preemption, before it frees the slot.
 *
 * Design: masks-irqs
 */

#define LEAVE(slot, flags)	({ local_irq_restore(flags); RELEASE(slot); })
#include "sound_masks-irqs.c"
