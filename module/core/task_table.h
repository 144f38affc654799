/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each task has open, where a hit at any level can find it without a lock. A module cannot add
 * a member to struct task_struct, so this is a hash table. sources/task_hooks.c makes the table,
 * and takes a task out when it is freed.
 *
 * Hits use only the row of the current task, and have preemption off.
 */
#ifndef _SWGUARD_CORE_TASK_TABLE_H
#define _SWGUARD_CORE_TASK_TABLE_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <swguard/guard.h>

/* The parts of a row, each of which has users of its own. The first two index its stacks. */
enum swguard_task_part {
	SWGUARD_PART_REENTRY,
	SWGUARD_PART_WITHIN,
	SWGUARD_PART_SYSCALL,
	SWGUARD_NR_PARTS
};

/* The table has at most 8 MiB. A task's row is at most so far after the one that it hashes to. */
#define SWGUARD_TASK_BITS_MAX	17
#define SWGUARD_TASK_REACH_MAX	63

/**
 * struct swguard_task_row - one place in the table. Each part starts as zeroes.
 * @task: whose it is, or NULL. The task keeps the row until it is freed.
 * @reach: how far after this row any task that hashes to it has ever been put
 * @idle_cpu: for an idle task its CPU, and else -1
 * @stacks: the open calls of all reentry probes, and those of all scopes. See core/open_calls.h.
 * @stacks.top: the innermost call, or NULL
 * @stacks.complete: the bits of the keys of which the task is known to have no call open but those
 *                   on the stack. See core/earlier_calls.c.
 * @outside: for each level, the bits of the scopes that are known to have no call open
 * @syscall_ns: when the open system call was entered, or 0
 */
struct swguard_task_row {
	struct task_struct *task;
	int reach, idle_cpu;
	struct {
		struct swguard_open_call *top;
		unsigned long complete;
	} stacks[2];
	u16 outside[SWGUARD_NR_LEVELS];
	u64 syscall_ns;
};

/* It has @mask + 1 rows that tasks hash to, and SWGUARD_TASK_REACH_MAX more. */
struct swguard_task_table {
	u32 mask;
	struct swguard_task_row rows[] ____cacheline_aligned;
};

static inline struct swguard_task_row *swguard_task_table_end(struct swguard_task_table *table)
{
	return table->rows + table->mask + 1 + SWGUARD_TASK_REACH_MAX;
}

/* For each part: the one table while a hook uses that part, and else NULL. */
extern struct swguard_task_table __rcu *swguard_task_tables[SWGUARD_NR_PARTS];

static __always_inline struct swguard_task_row *swguard_task_home(struct swguard_task_table *table,
								  struct task_struct *task)
{
	struct swguard_task_row *row =
		&table->rows[hash_32((unsigned long)task, SWGUARD_TASK_BITS_MAX) & table->mask];

	OPTIMIZER_HIDE_VAR(row);	/* or each member would get an address of its own */
	if (!row)
		__builtin_unreachable();	/* or each caller would test it */
	return row;
}

static __always_inline struct swguard_task_row *
swguard_task_search(struct swguard_task_table *table, struct task_struct *task)
{
	struct swguard_task_row *row = swguard_task_home(table, task);
	int left;

	if (likely(READ_ONCE(row->task) == task))
		return row;
	for (left = READ_ONCE(row->reach); left; left--)
		if (READ_ONCE((++row)->task) == task)
			return row;
	return NULL;
}

/* The row of the current task, or NULL if it has none or the part is not in use. */
static __always_inline struct swguard_task_row *swguard_task_find(enum swguard_task_part part)
{
	struct swguard_task_table *table = rcu_dereference_raw(swguard_task_tables[part]);

	return likely(table) ? swguard_task_search(table, current) : NULL;
}

/*
 * Give a row to the current task, or to its child that has not run yet. Returns NULL if the part is
 * not in use, or the table is full.
 */
struct swguard_task_row *swguard_task_claim(enum swguard_task_part part, struct task_struct *task);

static __always_inline struct swguard_task_row *swguard_task_get(enum swguard_task_part part)
{
	return swguard_task_find(part) ?: swguard_task_claim(part, current);
}

#endif /* _SWGUARD_CORE_TASK_TABLE_H */
