// SPDX-License-Identifier: GPL-2.0
/*
 * Softirqs and hardirqs have one slot.
 *
 * Design: shares=softirq+hardirq
 */

#define SLOT(level)	(raw_cpu_ptr(slots) + ((level) == 2 ? 1 : (level)))
#include "../specimen.h"
