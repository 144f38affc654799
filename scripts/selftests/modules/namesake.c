// SPDX-License-Identifier: GPL-2.0
/* Functions of swg_named.ko that have the names of others, and not their types. */

#include <linux/compiler.h>

/* named.c has another. */
static noinline __used long swg_namesake(int second, long first)
{
	return first - second;
}

/* swg_target.ko has another. */
static noinline __used int swg_dive(long depth, void *unused)
{
	return depth + 3;
}
