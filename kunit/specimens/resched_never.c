// SPDX-License-Identifier: GPL-2.0
/* Enables preemption without looking for a reschedule that is due. */

#define PIN()	preempt_disable()
#define UNPIN()	({ barrier(); preempt_count_dec(); })
#include "specimen.h"
