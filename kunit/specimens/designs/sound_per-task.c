// SPDX-License-Identifier: GPL-2.0
/*
 * Lists the tasks that hold each level, and leaves preemption on.
 *
 * Design: per-task
 */

#include <linux/slab.h>

#define OWN_GET
#define OWN_PUT
#include "../specimen.h"

#define ENTRIES	3

#ifndef CLAIM
#define CLAIM(entry)	(!cmpxchg(entry, NULL, current))
#endif

static struct task_struct *(*holders)[ENTRIES];

static int __init guard_init(void)
{
	holders = kcalloc(4, sizeof(*holders), GFP_KERNEL);
	return holders ? 0 : -ENOMEM;
}

static void __exit guard_exit(void)
{
	kfree(holders);
}

int guard_get(void)
{
	int level = LEVEL(), n;

	for (n = 0; n < ENTRIES; n++)
		if (READ_ONCE(holders[level][n]) == current)
			return -1;
	for (n = 0; n < ENTRIES; n++)
		if (CLAIM(&holders[level][n]))
			return level;
	return -1;
}

void guard_put(int rctx)
{
	int n;

	for (n = 0; n < ENTRIES; n++)
		cmpxchg(&holders[rctx][n], current, NULL);
}
