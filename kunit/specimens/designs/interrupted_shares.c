// SPDX-License-Identifier: GPL-2.0
/*
 * Empties the slot to look at it, so a hardirq gets in while a softirq is being refused.
 *
 * Design: shares=softirq+hardirq
 */

#define SLOT(level)	(raw_cpu_ptr(slots) + ((level) == 2 ? 1 : (level)))
#define IS_HELD(slot)	xchg(slot, 0)
#define REFUSE(slot)	({ WRITE_ONCE(*(slot), 1); UNPIN(); })
#include "../specimen.h"
