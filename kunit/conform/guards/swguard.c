// SPDX-License-Identifier: GPL-2.0
/* Our own guard. */

#include <swguard/guard.h>

static DEFINE_SWGUARD(slots);

static int guard_get(void)
{
	return swguard_get(&slots);
}

static void guard_put(int rctx)
{
	swguard_put(&slots, rctx);
}

#include "module.h"
