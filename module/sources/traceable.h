/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_TRACEABLE_H
#define _SWGUARD_SOURCES_TRACEABLE_H

#include <linux/ftrace.h>

#include "core/symbols.h"

/* The cause of an error from registering an ops that has FTRACE_OPS_FL_PERMANENT. */
static inline const char *swguard_traceable_explain(int err)
{
	return err == -EBUSY ? "ftrace is switched off: see kernel.ftrace_enabled" :
			       "ftrace cannot trace this now";
}

#ifdef CONFIG_DYNAMIC_FTRACE

/* Add a function to an unregistered ops. Returns -ENOENT if ftrace cannot trace it. */
int swguard_traceable_add(struct ftrace_ops *ops, const struct swguard_symbol *symbol);

/* Returns 1 if ftrace can trace the function, 0 if not, or an errno. */
int swguard_traceable(const struct swguard_symbol *symbol);

/* Set *site to the ip that a callback gets for the function, if it has one. Can give -ENOMEM. */
int swguard_traceable_find_site(const struct swguard_symbol *symbol, unsigned long *site);

/*
 * Add @count call sites to an ops that has @nr_hooked, or remove them. The ops is registered for
 * as long as it has any. After an error nothing has changed.
 */
int swguard_traceable_change_sites(struct ftrace_ops *ops, unsigned int nr_hooked,
				   unsigned long *sites, unsigned int count, bool remove);

#else

static inline int swguard_traceable_add(struct ftrace_ops *ops, const struct swguard_symbol *symbol)
{
	return -ENOENT;
}

static inline int swguard_traceable(const struct swguard_symbol *symbol) { return 0; }

#endif

#endif /* _SWGUARD_SOURCES_TRACEABLE_H */
