// SPDX-License-Identifier: GPL-2.0
/*
 * Giving a function to ftrace by its address. ftrace_set_filter() by name looks up the name of
 * every call site in the kernel, and hides a failed allocation. ftrace_set_filter_ip() does
 * neither of those.
 */

#include "compat.h"
#include "sources/traceable.h"

/* A call site begins within this many bytes of the start of its function. */
#define SITE_SEARCH	12UL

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
 * ftrace_location() is not exported. So the functions below try to remove an address from this
 * empty filter, which gives -ENOENT if the address is in a call site, and -EINVAL if it is not.
 */
static struct ftrace_ops empty;

int swguard_traceable(const struct swguard_symbol *symbol)
{
	int err = swguard_traceable_set(&empty, symbol, true);

	return err == -ENOMEM ? err : err == -ENOENT;
}

/* Offset 0 is not asked about, as it can lead to another site: see SWGUARD_FTRACE_SITE_FIRST. */
int swguard_traceable_find_site(const struct swguard_symbol *symbol, unsigned long *site)
{
	unsigned long offset;
	int err = -EINVAL;

	for (offset = 1; err == -EINVAL && offset < min(symbol->size, SITE_SEARCH); offset++) {
		err = ftrace_set_filter_ip(&empty, symbol->start + offset, true, false);
		if (err == -ENOENT)
			*site = symbol->start + (offset == 1 ? 0 : offset);
	}
	return err == -ENOMEM ? err : 0;
}

int swguard_traceable_change_sites(struct ftrace_ops *ops, unsigned int nr_hooked,
				   unsigned long *sites, unsigned int count, bool remove)
{
	int err;

	if (!count)
		return 0;
	/* An empty filter would mean every function, so the last sites go with the ops. */
	if (remove && count == nr_hooked) {
		unregister_ftrace_function(ops);
		swguard_ftrace_free_filter(ops);
		return 0;
	}
	err = ftrace_set_filter_ips(ops, sites, count, remove, false);
	if (nr_hooked)
		return err;
	err = err ?: register_ftrace_function(ops);
	if (err)
		swguard_ftrace_free_filter(ops);
	return err;
}
