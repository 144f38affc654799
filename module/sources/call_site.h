/* SPDX-License-Identifier: GPL-2.0 */
/* Hooking ftrace's call sites. The callers of these functions hold swguard_registry_mutex. */
#ifndef _SWGUARD_SOURCES_CALL_SITE_H
#define _SWGUARD_SOURCES_CALL_SITE_H

#include "core/symbols.h"
#include "sources/call_table.h"

/* Set *ip to a function's call site, or to 0 if ftrace cannot trace it. Returns 0 or -ENOMEM. */
int swguard_call_site_find(const struct swguard_symbol *symbol, unsigned long *ip);

/* A site's probe counts from the next commit that succeeds. Its first four members are set. */
void swguard_call_site_add(struct swguard_call_site *site);
int swguard_call_sites_commit(const char **cause);

/* Undo an add, committed or not. The site may be freed after the next flush. */
void swguard_call_site_remove(struct swguard_call_site *site);

#ifdef CONFIG_DYNAMIC_FTRACE
void swguard_call_sites_flush(void);
#else
static inline void swguard_call_sites_flush(void) { }
#endif

/* With FTRACE_OPS_FL_PERMANENT, kernel.ftrace_enabled=0 fails, and cannot stop the counts. */
#define SWGUARD_OPS_FLAGS	(SWGUARD_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT)

/* The cause of an error from registering an ops with those flags. */
static inline const char *swguard_ftrace_explain(int err)
{
	return err == -EBUSY ? "ftrace is switched off: see kernel.ftrace_enabled" :
			       "ftrace cannot trace this now";
}

#endif /* _SWGUARD_SOURCES_CALL_SITE_H */
