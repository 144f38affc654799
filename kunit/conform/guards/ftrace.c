// SPDX-License-Identifier: GPL-2.0
/* The kernel's guard for ftrace callbacks. */

#include "compat/test.h"

static int __maybe_unused guard_init(void)
{
	return SWGUARD_HAS_FTRACE_LOCK ? 0 : -EOPNOTSUPP;
}

static int guard_get(void)
{
	return swguard_ftrace_lock();
}

static void guard_put(int bit)
{
	swguard_ftrace_unlock(bit);
}

#include "module.h"
