// SPDX-License-Identifier: GPL-2.0
/*
 * The put clears the counter, and so frees the outer holders too.
 *
 * Design: depth=3
 */

#define SLOT(level)	raw_cpu_ptr(slots)
#define IS_HELD(slot)	(READ_ONCE(*(slot)) >= 3)
#define RELEASE(slot)	(*(slot) = 0)
#include "../specimen.h"
