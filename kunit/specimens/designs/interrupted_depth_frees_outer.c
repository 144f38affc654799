// SPDX-License-Identifier: GPL-2.0
/*
 * The put keeps the new count in a variable that a refusal clears. That frees the outer holders,
 * and their puts then hide it, because the count stops at zero.
 *
 * Design: depth=3
 */

#include <linux/percpu.h>

static DEFINE_PER_CPU(int, left);

#define SLOT(level)	raw_cpu_ptr(slots)
#define IS_HELD(slot)	(READ_ONCE(*(slot)) >= 3)
#define REFUSE(slot)	({ this_cpu_write(left, 0); UNPIN(); })
#define RELEASE(slot) ({					\
	int __outer = this_cpu_read(left);			\
								\
	this_cpu_write(left, max(*(slot) - 1, 0));		\
	barrier();						\
	*(slot) = this_cpu_read(left);				\
	this_cpu_write(left, __outer);				\
})
#include "../specimen.h"
