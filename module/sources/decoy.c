// SPDX-License-Identifier: GPL-2.0
/*
 * Two functions that nothing calls, for off_switches.c and call_pools.c to hook. This is the one
 * file of the module that is compiled for ftrace. The bodies differ so that the compiler cannot
 * merge them.
 */

#include <linux/compiler.h>

#include "sources/decoy.h"

notrace int swguard_decoy_untraced(int x)
{
	return x + 1;
}

int swguard_decoy_traced(int x)
{
	return x + 2;
}
