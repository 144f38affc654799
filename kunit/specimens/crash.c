// SPDX-License-Identifier: GPL-2.0
/* Takes the kernel down when it refuses. */

#define REFUSE(slot)	panic("refused")
#include "specimen.h"
