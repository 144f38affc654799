// SPDX-License-Identifier: GPL-2.0
/* Looks for a reschedule before it enables preemption, and misses one that comes in between. */

#define PIN()	preempt_disable()
#define UNPIN()	({ if (need_resched()) preempt_enable(); else preempt_count_dec(); })
#include "specimen.h"
