// SPDX-License-Identifier: GPL-2.0
/* One set of flags for all CPUs. */

#define SLOT(level)	(per_cpu_ptr(slots, 0) + (level))
#include "specimen.h"
