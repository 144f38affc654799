/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A few words for each task, which a hit at any level can find without a lock. A module cannot add
 * a member to struct task_struct, so they are in a hash table. sources/task_hooks.c makes the
 * table, and takes a task out when it is freed.
 *
 * Only the task and its interrupts use the words of a row, and they have preemption off.
 */
#ifndef _SWGUARD_CORE_TASK_TABLE_H
#define _SWGUARD_CORE_TASK_TABLE_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

enum swguard_task_word {
	SWGUARD_WORD_REENTRY,	/* the innermost open call of any reentry probe */
	SWGUARD_WORD_WITHIN,	/* the innermost open call of any "within" */
	SWGUARD_WORD_SYSCALL,	/* when the open system call was entered */
	SWGUARD_NR_WORDS
};

/* A task's row is at most this far after the one that it hashes to. */
#define SWGUARD_TASK_REACH_MAX	63

/**
 * struct swguard_task_row - one place in the table
 * @task: whose the words are, or NULL. The task keeps the row until it is freed.
 * @reach: how far after this row any task that hashes to it has ever been put
 * @idle_cpu: for an idle task its CPU, and else -1
 * @words: by enum swguard_task_word; 0 while no call is open
 */
struct swguard_task_row {
	struct task_struct *task;
	int reach, idle_cpu;
	union {
		struct swguard_open_call *call;
		u64 ns;
	} words[SWGUARD_NR_WORDS];
};

/* It has @mask + 1 rows that tasks hash to, and SWGUARD_TASK_REACH_MAX more. */
struct swguard_task_table {
	unsigned long mask;
	struct swguard_task_row rows[];
};

/* For each word: the one table while a hook uses that word, and else NULL. */
extern struct swguard_task_table __rcu *swguard_task_tables[SWGUARD_NR_WORDS];

static __always_inline struct swguard_task_row *swguard_task_home(struct swguard_task_table *table,
								  struct task_struct *task)
{
	return &table->rows[hash_ptr(task, 32) & table->mask];
}

static __always_inline struct swguard_task_row *
swguard_task_search(struct swguard_task_table *table, struct task_struct *task)
{
	struct swguard_task_row *row = swguard_task_home(table, task);
	int left;

	if (likely(READ_ONCE(row->task) == task))
		return row;
	for (left = READ_ONCE(row->reach); unlikely(left); left--)
		if (READ_ONCE((++row)->task) == task)
			return row;
	return NULL;
}

/* The row of the current task, or NULL if it has none or the word is not in use. */
static __always_inline struct swguard_task_row *swguard_task_find(enum swguard_task_word word)
{
	struct swguard_task_table *table = rcu_dereference_raw(swguard_task_tables[word]);

	return likely(table) ? swguard_task_search(table, current) : NULL;
}

/*
 * Give a row to the current task, or to its child that has not run yet. Returns NULL if the word is
 * not in use, or the table is full.
 */
struct swguard_task_row *swguard_task_claim(enum swguard_task_word word, struct task_struct *task);

static __always_inline struct swguard_task_row *swguard_task_get(enum swguard_task_word word)
{
	return swguard_task_find(word) ?: swguard_task_claim(word, current);
}

#endif /* _SWGUARD_CORE_TASK_TABLE_H */
