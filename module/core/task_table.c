// SPDX-License-Identifier: GPL-2.0

#include "core/hit.h"
#include "core/task_table.h"

struct swguard_task_table __rcu *swguard_task_tables[SWGUARD_NR_PARTS] __read_mostly;

/*
 * An interrupt can claim a row for the same task meanwhile, and a nearer row can fall free. The
 * task then has two. The search at the end settles on the nearer one, as every later search will.
 */
__hit_path struct swguard_task_row *swguard_task_claim(enum swguard_task_part part,
						       struct task_struct *task)
{
	struct swguard_task_table *table = rcu_dereference_raw(swguard_task_tables[part]);
	struct swguard_task_row *home;
	int distance, reach;

	if (!table)
		return NULL;
	home = swguard_task_home(table, task);
	for (distance = 0; distance <= SWGUARD_TASK_REACH_MAX; distance++) {
		/* Pairs with the release in swguard_task_hooks_free(). */
		struct task_struct *owner = cmpxchg(&home[distance].task, NULL, task);

		if (owner && owner != task)
			continue;
		WRITE_ONCE(home[distance].idle_cpu, task->pid ? -1 : task_cpu(task));
		do {
			reach = READ_ONCE(home->reach);
		} while (reach < distance && cmpxchg(&home->reach, reach, distance) != reach);
		return swguard_task_search(table, task);
	}
	return NULL;
}
