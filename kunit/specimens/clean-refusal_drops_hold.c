// SPDX-License-Identifier: GPL-2.0
/* A refusal frees the level. */

#define REFUSE(slot)	({ *(slot) = 0; UNPIN(); })
#define RELEASE(slot)	(*(slot) = 0)
#include "specimen.h"
