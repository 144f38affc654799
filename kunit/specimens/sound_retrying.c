// SPDX-License-Identifier: GPL-2.0
/* Broken in no way, but starts afresh whenever another get has come in between. */

#define OWN_GET
#include "specimen.h"

static atomic_t gets;

int guard_get(void)
{
	int level = LEVEL(), seen;

	do
		seen = atomic_read(&gets);
	while (atomic_cmpxchg(&gets, seen, seen + 1) != seen);
	if (this_cpu_read(slots[level]))
		return -1;
	PIN();
	++*SLOT(level);
	return level;
}
