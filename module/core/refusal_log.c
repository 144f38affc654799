// SPDX-License-Identifier: GPL-2.0
/*
 * Logging the hits that the shared guard, or a watched guard, refuses.
 *
 * Any level of any CPU can add to a log at any time, so nothing here takes a lock. A refused hit
 * does not hold the guard, so stack_trace_save() is the only call that leaves the module, and the
 * caller says when that call is safe.
 */

#include <linux/bitops.h>
#include <linux/stacktrace.h>

#include "core/hit.h"
#include "core/refusal_log.h"
#include "core/saved_stack.h"

/* A stack leaves out swguard_refusal_log_add(), swguard_emit_refusal() and the refused get. */
#define OWN_FRAMES	3

static struct swguard_refusal_row rows[SWGUARD_REFUSAL_ROWS_MAX];
static DECLARE_BITMAP(rows_used, SWGUARD_REFUSAL_ROWS_MAX);

/* An open-coded search, because find_first_zero_bit() is a function that could be probed. */
static __always_inline struct swguard_refusal_row *swguard_refusal_row_alloc(void)
{
	int i;

	for (i = 0; i < SWGUARD_REFUSAL_ROWS_MAX; i++)
		if (!test_bit(i, rows_used) && !test_and_set_bit_lock(i, rows_used))
			return &rows[i];
	return NULL;
}

static __always_inline void swguard_refusal_row_free(struct swguard_refusal_row *row)
{
	clear_bit_unlock(row - rows, rows_used);
}

/* Find the row for this level and holder, or add it. Returns NULL if the pool is empty. */
static __always_inline struct swguard_refusal_row *
swguard_refusal_log_row(struct swguard_refusal_log *log, int level, u32 holder_id,
			const char *holder_name, unsigned long holder_ip)
{
	struct swguard_refusal_row *first, *row;

	for (;;) {
		first = swguard_refusal_log_first(log);
		for (row = first; row; row = row->next)
			if (row->level == level && row->holder_id == holder_id &&
			    row->holder_ip == holder_ip)
				return row;

		row = swguard_refusal_row_alloc();
		if (!row)
			return NULL;
		row->next = first;
		row->level = level;
		row->holder_id = holder_id;
		row->holder_ip = holder_ip;
		if (holder_name)
			__builtin_memcpy(row->holder_name, holder_name, sizeof(row->holder_name));
		row->depth = 0;
		atomic64_set(&row->count, 0);
		atomic_set(&row->stack_claimed, 0);
		if (cmpxchg(&log->first, first, row) == first)
			return row;
		/* Another CPU or an interrupt added a row first. It may match, so search again. */
		swguard_refusal_row_free(row);
	}
}

/*
 * Count one refusal. The holder is a probe, given by its id and its whole array "name", or else the
 * code at @holder_ip. Without @take_stack the unwinder is not called, and a new row gets its stack
 * from a later refusal.
 */
void __hit_path swguard_refusal_log_add(struct swguard_refusal_log *log, int level, u32 holder_id,
					const char *holder_name, unsigned long holder_ip,
					bool take_stack)
{
	struct swguard_refusal_row *row;

	row = swguard_refusal_log_row(log, level, holder_id, holder_name, holder_ip);
	if (!row) {
		atomic64_inc(&log->unlisted);
		return;
	}
	atomic64_inc(&row->count);

#ifdef CONFIG_STACKTRACE
	if (take_stack && !atomic_read(&row->stack_claimed) && !atomic_xchg(&row->stack_claimed, 1))
		/* Pairs with the acquire in swguard_stats_show_refusal_row(). */
		smp_store_release(&row->depth,
				  stack_trace_save(row->stack, ARRAY_SIZE(row->stack), OWN_FRAMES));
#endif
}

void swguard_refusal_log_forget(struct module *mod, bool only_init)
{
	int i;

	for_each_set_bit(i, rows_used, SWGUARD_REFUSAL_ROWS_MAX) {
		swguard_saved_stack_forget(&rows[i].holder_ip, 1, mod, only_init);
		swguard_saved_stack_forget(rows[i].stack, SWGUARD_REFUSAL_STACK_DEPTH, mod,
					   only_init);
	}
}

/* Give the rows back to the pool. No hit or reader can reach the log any more. */
void swguard_refusal_log_free(struct swguard_refusal_log *log)
{
	struct swguard_refusal_row *row, *next;

	for (row = log->first; row; row = next) {
		next = row->next;
		swguard_refusal_row_free(row);
	}
}
