/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in their module loaders. */
#ifndef _SWGUARD_COMPAT_MODULES_H
#define _SWGUARD_COMPAT_MODULES_H

#include <linux/module.h>

#include "features.h"

/* A symbol namespace is written as a bare word in older kernels, and as a string in newer ones. */
#if !defined(HAVE_NAMESPACES)
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_GPL(symbol)
#define SWGUARD_IMPORT_INTERNAL()
#elif defined(HAVE_BARE_NAMESPACE)
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, SWGUARD_INTERNAL)
#define SWGUARD_IMPORT_INTERNAL()	MODULE_IMPORT_NS(SWGUARD_INTERNAL)
#else
#define SWGUARD_EXPORT_INTERNAL(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, "SWGUARD_INTERNAL")
#define SWGUARD_IMPORT_INTERNAL()	MODULE_IMPORT_NS("SWGUARD_INTERNAL")
#endif

/*
 * The letter that kallsyms has for symbol @i of a module, and whether that is a function. Older
 * kernels write the letter over the ELF type, and then only its size tells a function from a label.
 */
#ifdef HAVE_SYMBOL_TYPETAB
#define swguard_elf_letter(table, i)		((table)->typetab[i])
#define swguard_elf_is_function(table, i) \
	(ELF_ST_TYPE((table)->symtab[i].st_info) == STT_FUNC)
#else
#define swguard_elf_letter(table, i)		((table)->symtab[i].st_info)
#define swguard_elf_is_function(table, i) \
	((table)->symtab[i].st_size && strchr("tTwW", swguard_elf_letter(table, i)))
#endif

#ifndef HAVE_SYMBOL_VALUE
#define kallsyms_symbol_value(symbol)	((symbol)->st_value)
#endif

/* Whether an error from a MODULE_STATE_COMING notifier fails the load. If not, it is ignored. */
#ifdef HAVE_ROBUST_NOTIFIERS
#define SWGUARD_CAN_FAIL_A_LOAD	1
#else
#define SWGUARD_CAN_FAIL_A_LOAD	0
#endif

#endif /* _SWGUARD_COMPAT_MODULES_H */
