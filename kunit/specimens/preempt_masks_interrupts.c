// SPDX-License-Identifier: GPL-2.0
/* Masks interrupts too, and then unmasks them whatever they were. */

#define PIN()	({ preempt_disable(); local_irq_disable(); })
#define UNPIN()	({ if (!hardirq_count()) local_irq_enable(); preempt_enable(); })
#include "specimen.h"
