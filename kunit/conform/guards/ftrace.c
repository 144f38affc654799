// SPDX-License-Identifier: GPL-2.0
/* The kernel's guard for ftrace callbacks. */

#include "../conform.h"
#include "compat/test.h"

static int get(void)
{
	return swguard_ftrace_lock();
}

static void put(int bit)
{
	swguard_ftrace_unlock(bit);
}

/* It returns a bit number, admits one extra nesting, and at first left preemption alone. */
static const struct contract_guard guard = {
	get, put, LACKS_LEVEL_AS_RCTX | LACKS_FIRST_REFUSAL | LACKS_PREEMPT_OFF
};

CONFORM_MODULE(SWGUARD_HAS_FTRACE_LOCK ? &guard : NULL);
