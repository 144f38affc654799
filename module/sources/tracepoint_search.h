/* SPDX-License-Identifier: GPL-2.0 */
/* Finding tracepoints. Callers hold swguard_registry_mutex, so no module is freed. */
#ifndef _SWGUARD_SOURCES_TRACEPOINT_SEARCH_H
#define _SWGUARD_SOURCES_TRACEPOINT_SEARCH_H

#include "compat/tracepoint.h"

typedef int (*swguard_tracepoint_visitor)(struct tracepoint *tracepoint, struct module *mod,
					  void *data);

/*
 * Call visit() for each tracepoint that matches the glob and is in the system, until it returns
 * non-zero. The search covers the module @only, or vmlinux and all modules if @only is NULL.
 */
int swguard_tracepoint_each(struct module *only, const char *system, const char *glob,
			    swguard_tracepoint_visitor visit, void *data);

/* Returns the first tracepoint of this name, or NULL. */
struct tracepoint *swguard_tracepoint_find(const char *name);

/* For a callback of our own on a tracepoint of vmlinux. Unregistering waits for it to return. */
int swguard_tracepoint_register(const char *name, void *callback, void *data);
void swguard_tracepoint_unregister(const char *name, void *callback, void *data);

#endif /* _SWGUARD_SOURCES_TRACEPOINT_SEARCH_H */
