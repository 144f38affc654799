// SPDX-License-Identifier: GPL-2.0
/* The text of the files "stats" and "recursions". */

#include <linux/mm.h>
#include <linux/slab.h>

#include "control/attach.h"
#include "control/stats.h"
#include "core/context.h"
#include "core/refusal_log.h"
#include "core/registry.h"
#include "core/saved_stack.h"
#include "core/suite_exports.h"

/* The least width of a column of counts. It fits the longest heading and any 32-bit number. */
#define NUMBER_WIDTH	10

/* The greatest width of such a column: the digits of a u64, and one more. */
#define NUMBER_WIDTH_MAX	21

/* In the order of struct swguard_counts. */
static const char * const columns[] = {
	"task", "softirq", "hardirq", "nmi", "refused", "missed", "unsampled", "filtered"
};

struct swguard_stats_row {
	char name[SWGUARD_NAME_MAX + 1];
	union {
		struct swguard_counts named;
		u64 counts[ARRAY_SIZE(columns)];
	};
};

static_assert(sizeof(struct swguard_counts) == ARRAY_SIZE(columns) * sizeof(u64));

static void swguard_stats_read(struct swguard_probe *probe, struct swguard_stats_row *row)
{
	strscpy(row->name, probe->name, sizeof(row->name));
	swguard_attach_count(probe, &row->named);
	cond_resched();
}

static int swguard_stats_name_width(void)
{
	size_t width = strlen(swguard_direct_probe.name);
	struct swguard_probe *probe;

	swguard_for_each_probe(probe)
		width = max(width, strlen(probe->name));
	return width;
}

/*
 * Read the row of each probe, and then that of [direct], and return how many rows that makes.
 *
 * seq_read() starts again with a buffer of twice the size until the text fits. To keep it from
 * reading the counters each time, return -EOVERFLOW unless any table would fit in @room bytes.
 */
static int swguard_stats_snapshot(struct swguard_stats_row **rows, int name_width, size_t room)
{
	size_t line = name_width + ARRAY_SIZE(columns) * (1 + NUMBER_WIDTH_MAX) + 1;
	struct swguard_probe *probe;
	int n = 1;

	swguard_for_each_probe(probe)
		n++;
	if (room <= (n + 1) * line)
		return -EOVERFLOW;
	*rows = kvmalloc_array(n, sizeof(**rows), GFP_KERNEL);
	if (!*rows)
		return -ENOMEM;
	n = 0;
	swguard_for_each_probe(probe)
		swguard_stats_read(probe, *rows + n++);
	swguard_stats_read(&swguard_direct_probe, *rows + n++);
	return n;
}

static void swguard_stats_print(struct seq_file *m, const struct swguard_stats_row *rows, int n,
				int name_width)
{
	const struct swguard_stats_row *row;
	u64 largest = 0;
	int width;
	size_t i;

	for (row = rows; row < rows + n; row++)
		for (i = 0; i < ARRAY_SIZE(columns); i++)
			largest = max(largest, row->counts[i]);
	width = max(NUMBER_WIDTH, snprintf(NULL, 0, "%llu", largest) + 1);

	seq_printf(m, "%-*s", name_width, "probe");
	for (i = 0; i < ARRAY_SIZE(columns); i++)
		seq_printf(m, " %*s", width, columns[i]);
	seq_putc(m, '\n');
	for (row = rows; row < rows + n; row++) {
		seq_printf(m, "%-*s", name_width, row->name);
		for (i = 0; i < ARRAY_SIZE(columns); i++)
			seq_printf(m, " %*llu", width, row->counts[i]);
		seq_putc(m, '\n');
	}
}

int swguard_stats_show(struct seq_file *m, void *unused)
{
	struct swguard_stats_row *rows;
	int name_width, n;
	char *buffer;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	name_width = swguard_stats_name_width();
	n = swguard_stats_snapshot(&rows, name_width, seq_get_buf(m, &buffer));
	mutex_unlock(&swguard_registry_mutex);

	if (n == -EOVERFLOW) {
		seq_commit(m, -1);
		return 0;
	}
	if (n < 0)
		return n;
	swguard_stats_print(m, rows, n, name_width);
	kvfree(rows);
	return 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_stats_show);

static void swguard_stats_show_refusal_row(struct seq_file *m, struct swguard_refusal_row *row,
					   const char *refused, int width)
{
	/* Pairs with the release in swguard_refusal_log_add(). */
	unsigned int depth = smp_load_acquire(&row->depth);

	seq_printf(m, "%-7s %-*s %*lld ", swguard_level_name(row->level), width, refused,
		   NUMBER_WIDTH, (s64)atomic64_read(&row->count));
	if (row->holder_id)
		seq_printf(m, "%s\n", row->holder_name);
	else if (row->holder_ip <= SWGUARD_TOKEN_UNKNOWN)
		seq_puts(m, "[unknown]\n");
	else
		swguard_saved_stack_show(m, "", &row->holder_ip, 1);
	swguard_saved_stack_show(m, "\t", row->stack, depth);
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
