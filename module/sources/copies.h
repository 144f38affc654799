/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_COPIES_H
#define _SWGUARD_SOURCES_COPIES_H

#include "core/symbols.h"

/* As swguard_symbols_each(), but any name of a function finds it; and how many that makes. */
#ifdef CONFIG_KPROBES
int swguard_copies_each(struct module *only, const char *name, swguard_symbol_visitor visit,
			void *data);
int swguard_copies_each_as_ftrace(struct module *only, const char *name,
				  swguard_symbol_visitor visit, void *data);
int swguard_copies_count(struct module *only, const char *name);
#else
#define swguard_copies_each_as_ftrace	swguard_symbols_each
#endif

#endif /* _SWGUARD_SOURCES_COPIES_H */
