// SPDX-License-Identifier: GPL-2.0
/* Works, but warns of disabled bottom halves, which only one rule tries. */

#define IN_SOFTIRQ()	({ WARN_ON_ONCE(in_task() && in_softirq()); in_serving_softirq(); })
#include "specimen.h"
