// SPDX-License-Identifier: GPL-2.0
/* Waits for the slot, as a lock would. */

#define IS_HELD(slot)	({ while (READ_ONCE(*(slot))) cpu_relax(); 0; })
#include "specimen.h"
