/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling whether a filter is empty, which to ftrace means every function. ftrace_set_filter() can
 * leave it so if an allocation fails, and still returns 0.
 *
 * Assumes: all empty filters are one object, so that two of these values can be compared.
 * If not: a function: glob that was added while memory was short counts every function.
 * Test: glob_matching, of faults.
 */
#ifndef _SWGUARD_BORROWED_FTRACE_FILTER_H
#define _SWGUARD_BORROWED_FTRACE_FILTER_H

#include <linux/ftrace.h>

static inline const void *swguard_ftrace_filter_of(struct ftrace_ops *ops)
{
	return rcu_access_pointer(ops->func_hash->filter_hash);
}

#endif /* _SWGUARD_BORROWED_FTRACE_FILTER_H */
