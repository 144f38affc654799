// SPDX-License-Identifier: GPL-2.0
/*
 * Giving a function to ftrace by its address. ftrace_set_filter() by name looks up the name of
 * every call site in the kernel, and hides a failed allocation. ftrace_set_filter_ip() does
 * neither of those.
 */

#include "compat.h"
#include "sources/traceable.h"

/* Try each offset at which the call site can be. ftrace answers -EINVAL at any other address. */
static int swguard_traceable_set(struct ftrace_ops *ops, const struct swguard_symbol *symbol,
				 bool remove)
{
	unsigned long offset = SWGUARD_FTRACE_SITE_FIRST;
	int err = -EINVAL;

	for (; err == -EINVAL && offset <= SWGUARD_FTRACE_SITE_LAST && offset < symbol->size;
	     offset += SWGUARD_FTRACE_SITE_STEP)
		err = ftrace_set_filter_ip(ops, symbol->start + offset, remove, false);
	return err;
}

int swguard_traceable_add(struct ftrace_ops *ops, const struct swguard_symbol *symbol)
{
	int err = swguard_traceable_set(ops, symbol, false);

	return err == -EINVAL ? -ENOENT : err;
}

/*
 * ftrace_location() is not exported. So try to remove the function from an empty filter, which
 * gives -ENOENT if the function has a call site, and -EINVAL if it has none.
 */
int swguard_traceable(const struct swguard_symbol *symbol)
{
	static struct ftrace_ops empty;
	int err = swguard_traceable_set(&empty, symbol, true);

	return err == -ENOMEM ? err : err == -ENOENT;
}
