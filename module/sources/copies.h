/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_COPIES_H
#define _SWGUARD_SOURCES_COPIES_H

#include "core/symbols.h"

/*
 * As swguard_symbols_each(), but any name of a function finds it. With @as_ftrace, a name that is
 * the first of a function in vmlinux is not looked up, which saves millions of instructions.
 */
#ifdef CONFIG_KPROBES
int swguard_copies_each(struct module *only, const char *name, swguard_symbol_visitor visit,
			void *data, bool as_ftrace);
int swguard_copies_count(struct module *only, const char *name);
#else
#define swguard_copies_each(only, name, visit, data, ...) \
	swguard_symbols_each(only, name, visit, data)
#endif

#endif /* _SWGUARD_SOURCES_COPIES_H */
