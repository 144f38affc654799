// SPDX-License-Identifier: GPL-2.0
/*
 * Admits two holders at each level.
 *
 * Design: depth=2,per-level
 */

#define IS_HELD(slot)	(READ_ONCE(*(slot)) >= 2)
#include "../specimen.h"
