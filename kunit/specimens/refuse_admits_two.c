// SPDX-License-Identifier: GPL-2.0
/* Admits a second get. */

#define IS_HELD(slot)	(READ_ONCE(*(slot)) > 1)
#include "specimen.h"
