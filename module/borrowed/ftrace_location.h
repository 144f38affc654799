/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding ftrace's call site in a function. ftrace_location() is not exported.
 *
 * Assumes: removing an address from an empty filter gives -ENOENT if the address is in a call site,
 *   and -EINVAL if it is not. A callback's ip is the site's first byte.
 * If not: no function is found traceable, or its hits are not counted.
 * Test: count, wrappers.
 */
#ifndef _SWGUARD_BORROWED_FTRACE_LOCATION_H
#define _SWGUARD_BORROWED_FTRACE_LOCATION_H

#include <linux/ftrace.h>

/*
 * Set *site to the call site that begins at most @last bytes after @start, or to 0. Returns 0 or
 * -ENOMEM. For offset 0 newer kernels search up to the next symbol, and so can find the site of an
 * overridden weak function. So offset 1 stands for it.
 */
static inline int swguard_ftrace_location(unsigned long start, unsigned long last,
					  unsigned long *site)
{
	static struct ftrace_ops empty;
	unsigned long offset = 0;
	int err = -EINVAL;

	while (err == -EINVAL && offset++ < last)
		err = ftrace_set_filter_ip(&empty, start + offset, true, false);
	*site = err != -ENOENT ? 0 : offset == 1 ? start : start + offset;
	return err == -ENOMEM ? err : 0;
}

#endif /* _SWGUARD_BORROWED_FTRACE_LOCATION_H */
