// SPDX-License-Identifier: GPL-2.0
/* Enables preemption before it frees the slot. */

#define OWN_PUT
#include "specimen.h"

void guard_put(int rctx)
{
	int *slot = SLOT(rctx);

	UNPIN();
	RELEASE(slot);
}
