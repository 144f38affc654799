/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_CALLEES_H
#define _SWGUARD_SOURCES_CALLEES_H

#include "core/callee.h"
#include "core/symbols.h"

/* The functions that a name or a glob means, as for swguard_copies_each(); that at an address. */
int swguard_callees_named(const char *glob, struct module *only, bool as_ftrace,
			  swguard_callee_visitor visit, void *data);
int swguard_callees_at(unsigned long addr, swguard_callee_visitor visit, void *data);

/* Those that a glob means, and for which choose() returns 1. It may also return 0 or -ENOMEM. */
int swguard_callees_chosen(const char *glob, struct module *only,
			   int (*choose)(const struct swguard_symbol *symbol),
			   swguard_callee_visitor visit, void *data);

/* See struct swguard_lookups. */
int swguard_callees_find_data(const char *name, unsigned long *addr);
int swguard_callees_find_function(const char *name, unsigned long *start, unsigned long *size);

#endif /* _SWGUARD_SOURCES_CALLEES_H */
