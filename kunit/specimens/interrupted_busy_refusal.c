// SPDX-License-Identifier: GPL-2.0
/* Refuses every level for as long as it is reporting a refusal. */

#include <linux/percpu.h>

static DEFINE_PER_CPU(int, reporting);

#define IS_HELD(slot)	(READ_ONCE(*(slot)) || this_cpu_read(reporting))
#define REFUSE(slot)	({ this_cpu_inc(reporting); barrier(); this_cpu_dec(reporting); UNPIN(); })
#include "specimen.h"
