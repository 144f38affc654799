// SPDX-License-Identifier: GPL-2.0
/* Older KUnit allows a module just one list of suites. */

#include <linux/module.h>

#include "support.h"

kunit_test_suites(&swguard_guard_suite, &swguard_emit_suite, &swguard_recursion_suite,
		  &swguard_adopter_suite, &swguard_attach_suite, &swguard_nesting_suite,
		  &swguard_parse_suite, &swguard_btf_suite, &swguard_reentry_suite,
		  &swguard_period_suite);

SWGUARD_IMPORT_INTERNAL();
MODULE_DESCRIPTION("KUnit tests for swguard");
MODULE_LICENSE("GPL");
