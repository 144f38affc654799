// SPDX-License-Identifier: GPL-2.0
/* Does not disable preemption. */

#define PIN()	barrier()
#define UNPIN()	barrier()
#include "specimen.h"
