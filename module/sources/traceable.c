// SPDX-License-Identifier: GPL-2.0
/* Naming a function to ftrace by its address, which is quick, and reports every error. */

#include "compat.h"
#include "sources/traceable.h"

/* ftrace answers -EINVAL for an address that is not one of its call sites. */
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

/* ftrace_location() is not exported. Removing a call site from an empty filter gives -ENOENT. */
int swguard_traceable(const struct swguard_symbol *symbol)
{
	static struct ftrace_ops empty;
	int err = swguard_traceable_set(&empty, symbol, true);

	return err == -ENOMEM ? err : err == -ENOENT;
}
