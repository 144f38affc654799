// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/sizes.h>

#include "control/stats.h"
#include "core/limits.h"
#include "support.h"

static unsigned int seed = 1;
module_param(seed, uint, 0400);
MODULE_PARM_DESC(seed, "Where generated inputs start from");

char *support_read(struct kunit *test, int (*show)(struct seq_file *m, void *unused))
{
	struct seq_file m = { .size = SZ_2K };

	do {
		m.size *= 4;
		m.count = 0;
		m.buf = kunit_kzalloc(test, m.size + 1, GFP_KERNEL);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, m.buf);
		show(&m, NULL);
	} while (seq_has_overflowed(&m));
	return m.buf;
}

struct stats_row support_stats(struct kunit *test, const char *name)
{
	char *text = support_read(test, swguard_stats_show), *line;
	size_t len = strlen(name);
	struct stats_row row = { };

	while ((line = strsep(&text, "\n")) && (strncmp(line, name, len) || line[len] != ' '))
		;
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, line, "stats has no row %s", name);
	if (sscanf(line + len, "%llu %llu %llu %llu %llu %llu %llu", &row.level[0], &row.level[1],
		   &row.level[2], &row.level[3], &row.refused, &row.missed, &row.unsampled) != 7)
		KUNIT_FAIL(test, "a short row: %s", line);
	return row;
}

struct tally support_tally(struct kunit *test, const char *level, const char *probe)
{
	char *text = support_read(test, swguard_stats_show_recursions), *line;
	char row_level[8], row_probe[SWGUARD_NAME_MAX + 1];
	struct tally tally = { };
	u64 count;

	while ((line = strsep(&text, "\n"))) {
		if (*line == '\t' ||
		    sscanf(line, "%7s %63s %llu", row_level, row_probe, &count) != 3 ||
		    strncmp(row_level, level, strlen(level)) ||
		    strncmp(row_probe, probe, strlen(probe)))
			continue;
		tally.rows++;
		tally.count += count;
		tally.last_row = line;
	}
	return tally;
}

int support_create_probe(struct kunit *test)
{
	test->priv = swguard_probe_create(SUPPORT_PROBE);
	return PTR_ERR_OR_ZERO(test->priv);
}

void support_destroy_probe(struct kunit *test)
{
	swguard_probe_destroy(test->priv);
	rcu_barrier();	/* its rows of recursions are free for the next test only then */
}

u32 support_seed(struct kunit *test)
{
	kunit_info(test, "seed=%u\n", seed);
	return seed;
}

u32 support_random(u32 *state, u32 below)
{
	*state = *state * 1664525 + 1013904223;
	return (u64)*state * below >> 32;
}
