/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our KUnit suites and selftests have modules of their own, which call a few internal functions.
 * Those are exported only in a build that has the tests, and only to a module that imports the
 * namespace, so that no other module comes to depend on them.
 */
#ifndef _SWGUARD_CORE_SUITE_EXPORTS_H
#define _SWGUARD_CORE_SUITE_EXPORTS_H

#include <linux/export.h>

#include "compat/modules.h"

/* Kbuild defines this if CONFIG_SWGUARD_KUNIT_TEST is m, or with the selftests. */
#ifdef SWGUARD_SUITES_ARE_MODULE
#define EXPORT_SYMBOL_FOR_SUITES(symbol)	SWGUARD_EXPORT_INTERNAL(symbol)
#else
#define EXPORT_SYMBOL_FOR_SUITES(...)
#endif

#endif /* _SWGUARD_CORE_SUITE_EXPORTS_H */
