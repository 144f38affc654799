// SPDX-License-Identifier: GPL-2.0
/* A refusal forgets to enable preemption. */

#define REFUSE(slot)	barrier()
#include "specimen.h"
