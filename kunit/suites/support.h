/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites share: the module's files as strings, and seeded randomness. */
#ifndef _SWGUARD_SUPPORT_H
#define _SWGUARD_SUPPORT_H

#include <linux/seq_file.h>
#include <swguard/kunit.h>
#include <swguard/swguard.h>

#include "compat/test.h"

extern struct kunit_suite swguard_guard_suite, swguard_emit_suite, swguard_recursion_suite,
	swguard_adopter_suite, swguard_attach_suite, swguard_nesting_suite, swguard_parse_suite,
	swguard_btf_suite, swguard_reentry_suite, swguard_period_suite;

struct stats_row {
	u64 level[SWGUARD_NR_LEVELS], refused, missed, unsampled;
};

/* The text lasts until the end of the test. */
char *support_read(struct kunit *test, int (*show)(struct seq_file *m, void *unused));
struct stats_row support_stats(struct kunit *test, const char *name);

struct tally {
	unsigned int rows;
	u64 count;
	const char *last_row;
};

/* Add up the rows of recursions whose level and refused probe begin so. */
struct tally support_tally(struct kunit *test, const char *level, const char *probe);

/* A suite's init and exit, which keep a created probe named SUPPORT_PROBE in test->priv. */
#define SUPPORT_PROBE	"kunit_probe"
int support_create_probe(struct kunit *test);
void support_destroy_probe(struct kunit *test);

u32 support_seed(struct kunit *test);
u32 support_random(u32 *state, u32 below);

#endif /* _SWGUARD_SUPPORT_H */
