// SPDX-License-Identifier: GPL-2.0
/* The text of the files "stats" and "recursions". */

#include "control/attach.h"
#include "control/stats.h"
#include "core/context.h"
#include "core/refusal_log.h"
#include "core/registry.h"
#include "core/suite_exports.h"

/* The least width of a column of counts. It fits the longest heading and any 32-bit number. */
#define NUMBER_WIDTH	10

/* In the order that swguard_stats_read() fills a row. */
static const char * const columns[] = {
	"task", "softirq", "hardirq", "nmi", "refused", "missed", "unsampled", "filtered"
};

static void swguard_stats_read(struct swguard_probe *probe, u64 *row)
{
	u64 refused = 0;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		*row++ = swguard_probe_total(probe, SWGUARD_ADMITTED + level);
		refused += swguard_probe_total(probe, SWGUARD_REFUSED + level);
	}
	*row++ = refused;
	*row++ = swguard_attach_missed(probe);
	*row++ = swguard_probe_total(probe, SWGUARD_UNSAMPLED);
	*row = swguard_probe_total(probe, SWGUARD_FILTERED);
}

static int swguard_stats_name_width(void)
{
	size_t width = strlen(swguard_direct_probe.name);
	struct swguard_probe *probe;

	swguard_for_each_probe(probe)
		width = max(width, strlen(probe->name));
	return width;
}

/* Wide enough for the largest count, and one digit more in case a count grows while we print. */
static int swguard_stats_number_width(void)
{
	u64 row[ARRAY_SIZE(columns)], largest = 0;
	struct swguard_probe *probe;
	size_t i;

	swguard_for_each_probe(probe) {
		swguard_stats_read(probe, row);
		for (i = 0; i < ARRAY_SIZE(row); i++)
			largest = max(largest, row[i]);
	}
	return max(NUMBER_WIDTH, snprintf(NULL, 0, "%llu", largest) + 1);
}

static void swguard_stats_show_row(struct seq_file *m, struct swguard_probe *probe,
				   int name_width, int number_width)
{
	u64 row[ARRAY_SIZE(columns)];
	size_t i;

	swguard_stats_read(probe, row);
	seq_printf(m, "%-*s", name_width, probe->name);
	for (i = 0; i < ARRAY_SIZE(row); i++)
		seq_printf(m, " %*llu", number_width, row[i]);
	seq_putc(m, '\n');
}

int swguard_stats_show(struct seq_file *m, void *unused)
{
	int name_width, number_width;
	struct swguard_probe *probe;
	size_t i;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	name_width = swguard_stats_name_width();
	number_width = swguard_stats_number_width();
	seq_printf(m, "%-*s", name_width, "probe");
	for (i = 0; i < ARRAY_SIZE(columns); i++)
		seq_printf(m, " %*s", number_width, columns[i]);
	seq_putc(m, '\n');
	swguard_for_each_probe(probe)
		swguard_stats_show_row(m, probe, name_width, number_width);
	swguard_stats_show_row(m, &swguard_direct_probe, name_width, number_width);
	mutex_unlock(&swguard_registry_mutex);
	return 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_stats_show);

static void swguard_stats_show_refusal_row(struct seq_file *m, struct swguard_refusal_row *row,
					   const char *refused, int width)
{
	/* Pairs with the release in swguard_refusal_log_add(). */
	unsigned int depth = smp_load_acquire(&row->depth), i;

	seq_printf(m, "%-7s %-*s %*lld ", swguard_level_name(row->level), width, refused,
		   NUMBER_WIDTH, (s64)atomic64_read(&row->count));
	if (row->holder_id)
		seq_printf(m, "%s\n", row->holder_name);
	else if (row->holder_ip <= SWGUARD_TOKEN_UNKNOWN)
		seq_puts(m, "[unknown]\n");
	else
		seq_printf(m, "%pS\n", (void *)row->holder_ip);
	for (i = 0; i < depth; i++)
		seq_printf(m, "\t%pS\n", (void *)row->stack[i]);
}

/* Print a probe's rows. Returns how many of its refusals have no row. */
static u64 swguard_stats_show_refusals(struct seq_file *m, struct swguard_probe *probe, int width)
{
	struct swguard_refusal_row *row;

	for (row = swguard_refusal_log_first(&probe->refusals); row; row = row->next)
		swguard_stats_show_refusal_row(m, row, probe->name, width);
	return atomic64_read(&probe->refusals.unlisted);
}

int swguard_stats_show_recursions(struct seq_file *m, void *unused)
{
	struct swguard_probe *probe;
	u64 unlisted = 0;
	int width;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	width = swguard_stats_name_width();
	seq_printf(m, "%-7s %-*s %*s %s\n", "level", width, "refused", NUMBER_WIDTH, "count",
		   "holder");
	swguard_for_each_probe(probe)
		unlisted += swguard_stats_show_refusals(m, probe, width);
	unlisted += swguard_stats_show_refusals(m, &swguard_direct_probe, width);
	if (unlisted)
		seq_printf(m, "%-7s %-*s %*llu -\n", "-", width, "[other]", NUMBER_WIDTH, unlisted);
	mutex_unlock(&swguard_registry_mutex);
	return 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_stats_show_recursions);
