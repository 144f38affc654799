// SPDX-License-Identifier: GPL-2.0
/* The put frees every level. */

#define RELEASE(slot)	memset(SLOT(0), 0, sizeof(int[4]))
#include "specimen.h"
