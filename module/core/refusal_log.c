// SPDX-License-Identifier: GPL-2.0
/*
 * Who was refused, and who held the slot. Any level of any CPU writes here, so
 * it is lock-free; and only taking a stack calls code that could be probed.
 */

#include <linux/bitops.h>
#include <linux/stacktrace.h>

#include "core/refusal_log.h"

static struct swguard_recursion rows[SWGUARD_RECURSIONS_MAX];
static DECLARE_BITMAP(rows_used, SWGUARD_RECURSIONS_MAX);

static __always_inline struct swguard_recursion *swguard_recursion_alloc(void)
{
	int i;

	for (i = 0; i < SWGUARD_RECURSIONS_MAX; i++)
		if (!test_bit(i, rows_used) && !test_and_set_bit_lock(i, rows_used))
			return &rows[i];
	return NULL;
}

static __always_inline void swguard_recursion_free(struct swguard_recursion *row)
{
	clear_bit_unlock(row - rows, rows_used);
}

static __hit_path struct swguard_recursion *
swguard_recursion_find(struct swguard_probe *probe, int level, unsigned long token)
{
	const struct swguard_probe *holder = token & 1 ? NULL : (void *)token;
	unsigned long holder_ip = holder ? 0 : token;
	u32 holder_id = holder ? holder->id : 0;
	struct swguard_recursion *first, *row;

	for (;;) {
		first = swguard_recursion_first(probe);
		for (row = first; row; row = row->next)
			if (row->level == level && row->holder_id == holder_id &&
			    row->holder_ip == holder_ip)
				return row;

		row = swguard_recursion_alloc();
		if (!row)
			return NULL;
		row->next = first;
		row->level = level;
		row->holder_id = holder_id;
		row->holder_ip = holder_ip;
		if (holder)
			__builtin_memcpy(row->holder_name, holder->name, sizeof(holder->name));
		row->depth = 0;
		atomic64_set(&row->count, 0);
		atomic_set(&row->stack_claimed, 0);
		if (cmpxchg(&probe->recursions, first, row) == first)
			return row;
		/* Somebody else added a row, which may be this one. */
		swguard_recursion_free(row);
	}
}

void __hit_path swguard_recursion_note(struct swguard_probe *probe, int level, unsigned long token,
				       bool may_call_out)
{
	struct swguard_recursion *row = swguard_recursion_find(probe, level, token);

	if (!row) {
		atomic64_inc(&probe->recursions_unlisted);
		return;
	}
	atomic64_inc(&row->count);

#ifdef CONFIG_STACKTRACE
	/* A row that taking another row's stack caused gets its own at a later refusal. */
	if (may_call_out && !atomic_read(&row->stack_claimed) &&
	    !atomic_xchg(&row->stack_claimed, 1))
		/* Pairs with the acquire in swguard_stats_show_recursion(). */
		smp_store_release(&row->depth,
				  stack_trace_save(row->stack, SWGUARD_STACK_DEPTH, 2));
#endif
}

void swguard_recursion_forget(struct swguard_probe *probe)
{
	struct swguard_recursion *row, *next;

	for (row = probe->recursions; row; row = next) {
		next = row->next;
		swguard_recursion_free(row);
	}
}
