// SPDX-License-Identifier: GPL-2.0
/*
 * One flag for all levels.
 *
 * Design: one-flag
 */

#define SLOT(level)	raw_cpu_ptr(slots)
#include "../specimen.h"
