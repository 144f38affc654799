// SPDX-License-Identifier: GPL-2.0
/*
 * Notes the owner before it sets the flag, so an interrupt can replace the note.
 *
 * Design: one-flag
 */

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

static DEFINE_PER_CPU(int, owner);

int guard_get(void)
{
	PIN();
	if (IS_HELD(SLOT(0))) {
		UNPIN();
		return -1;
	}
	this_cpu_write(owner, LEVEL());
	barrier();
	this_cpu_write(slots[0], 1);
	return LEVEL();
}

void guard_put(int rctx)
{
	if (this_cpu_read(owner) == rctx)
		this_cpu_write(slots[0], 0);
	UNPIN();
}
