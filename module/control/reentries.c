// SPDX-License-Identifier: GPL-2.0
/* The text of the file "reentries". */

#include <linux/list_sort.h>

#include "control/reentries.h"
#include "core/reentry_log.h"
#include "core/registry.h"
#include "core/saved_stack.h"

struct swguard_reentries_widths {
	int probe, function;
};

static int swguard_reentries_order(void *unused, SWGUARD_LIST_SORT_CONST struct list_head *a,
				   SWGUARD_LIST_SORT_CONST struct list_head *b)
{
	return strcmp(list_entry(a, struct swguard_reentry_log, node)->function,
		      list_entry(b, struct swguard_reentry_log, node)->function);
}

static struct swguard_reentries_widths swguard_reentries_measure(void)
{
	struct swguard_reentries_widths widths = { strlen("probe"), strlen("function") };
	struct swguard_reentry_log *log;
	struct swguard_probe *probe;

	swguard_for_each_probe(probe) {
		list_for_each_entry(log, &probe->reentries, node) {
			if (!swguard_reentry_log_has_hits(log))
				continue;
			widths.probe = max_t(int, widths.probe, strlen(probe->name));
			widths.function = max_t(int, widths.function, strlen(log->function));
		}
	}
	return widths;
}

static void swguard_reentries_show_row(struct seq_file *m, const struct swguard_probe *probe,
				       const struct swguard_reentry_log *log, int n,
				       struct swguard_reentries_widths widths)
{
	const struct swguard_reentry_row *row = &log->rows[n];
	s64 count = atomic64_read_acquire(&row->count);	/* the depth was set before it */

	if (!count)
		return;
	seq_printf(m, "%-*s %-*s %-7s %-7s %10lld %5u\n", widths.probe, probe->name,
		   widths.function, log->function, swguard_level_name(n / SWGUARD_NR_LEVELS),
		   swguard_level_name(n % SWGUARD_NR_LEVELS), count, READ_ONCE(row->depth));
	/* Pairs with the release in swguard_reentry_row_save_stack(). */
	swguard_saved_stack_show(m, "\t", row->stack, smp_load_acquire(&row->nr_frames));
}

int swguard_reentries_show(struct seq_file *m, void *unused)
{
	struct swguard_reentries_widths widths;
	struct swguard_reentry_log *log;
	struct swguard_probe *probe;
	int i;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	widths = swguard_reentries_measure();
	seq_printf(m, "%-*s %-*s %-7s %-7s %10s %5s\n", widths.probe, "probe", widths.function,
		   "function", "outer", "inner", "count", "depth");
	swguard_for_each_probe(probe) {
		list_sort(NULL, &probe->reentries, swguard_reentries_order);
		list_for_each_entry(log, &probe->reentries, node) {
			for (i = 0; i < SWGUARD_REENTRY_ROWS; i++)
				swguard_reentries_show_row(m, probe, log, i, widths);
			cond_resched();
		}
	}
	mutex_unlock(&swguard_registry_mutex);
	return 0;
}
