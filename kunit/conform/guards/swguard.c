// SPDX-License-Identifier: GPL-2.0
/* Our own guard. */

#include <swguard/guard.h>

#include "../conform.h"

static DEFINE_SWGUARD(slots);

static int get(void)
{
	return swguard_get(&slots);
}

static void put(int rctx)
{
	swguard_put(&slots, rctx);
}

static const struct contract_guard guard = { get, put };

CONFORM_MODULE(&guard);
