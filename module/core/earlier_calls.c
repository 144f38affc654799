// SPDX-License-Identifier: GPL-2.0
/*
 * A call that was entered before its function was hooked is on no stack of open calls, but it has a
 * frame on the task's own stack. So the first time that the answer matters, a task unwinds itself.
 * It notes each key that it has no frame of, and never has to look for that key again, because any
 * later call is hooked. It goes on unwinding only for as long as it is in such a call.
 */

#include <linux/rculist.h>
#include <linux/stacktrace.h>

#include "arch/text.h"
#include "compat/base.h"
#include "core/earlier_calls.h"
#include "core/hit.h"

/* As many as the kernel's own stack dumps show of a task. */
#define FRAMES_MAX	64

static struct {
	struct list_head functions;
	u64 doubted_ns;		/* a task that was made after this time has no earlier call */
} stacks[2] = {
	{ LIST_HEAD_INIT(stacks[0].functions) }, { LIST_HEAD_INIT(stacks[1].functions) }
};

void swguard_earlier_calls_add(enum swguard_task_part stack, struct swguard_followed *function)
{
	list_add_rcu(&function->node, &stacks[stack].functions);
}

void swguard_earlier_calls_remove(struct swguard_followed *function)
{
	list_del_rcu(&function->node);
}

void swguard_earlier_calls_doubt(enum swguard_task_part stack)
{
	struct swguard_task_table *table = rcu_dereference_raw(swguard_task_tables[stack]);
	struct swguard_task_row *row;

	WRITE_ONCE(stacks[stack].doubted_ns, ktime_get_ns());
	smp_mb();	/* pairs with the xchg() in swguard_earlier_calls_have() */
	for (row = table->rows; row < swguard_task_table_end(table); row++)
		WRITE_ONCE(row->stacks[stack].complete, 0);
	if (stack != SWGUARD_PART_WITHIN)
		return;
	/* A hit may be about to copy the old value. */
	synchronize_rcu();
	for (row = table->rows; row < swguard_task_table_end(table); row++)
		WRITE_ONCE(row->outside[SWGUARD_TASK], 0);
}

/* Returns the bits of the functions that have a frame, and sets *found if one has the key. */
static noinline unsigned long __hit_path swguard_earlier_calls_unwind(enum swguard_task_part stack,
								      u32 key, unsigned long entry,
								      unsigned long caller,
								      bool *found)
{
	unsigned long frames[1 + FRAMES_MAX] __uninitialized, bits = 0;
	const struct swguard_followed *function;
	unsigned int count = 1, i;

	/* At a function's entry, an unwinder that follows frame pointers leaves the caller out. */
	frames[0] = caller;
#ifdef CONFIG_STACKTRACE
	count += stack_trace_save(frames + 1, FRAMES_MAX, 0);
#endif
	for (i = 0; i < count; i++) {
		if (i && entry && swguard_is_entry_frame(frames[i], entry)) {
			entry = 0;
			continue;
		}
		list_for_each_entry_rcu(function, &stacks[stack].functions, node, true) {
			/* A call can be a function's last instruction. */
			if (frames[i] - 1 - function->start >= function->size)
				continue;
			bits |= function->bit;
			*found |= function->key == key;
		}
	}
	return bits;
}

bool __hit_path swguard_earlier_calls_have(struct swguard_task_row *row,
					   enum swguard_task_part stack, u32 key,
					   unsigned long entry, unsigned long caller)
{
	/* With every bit set, a hit inside the unwinder does not come back here. */
	unsigned long complete = xchg(&row->stacks[stack].complete, ~0UL);
	bool found = false;

	if (current->start_time > READ_ONCE(stacks[stack].doubted_ns))
		return false;
	complete |= ~swguard_earlier_calls_unwind(stack, key, entry, caller, &found);
	/* This fails if the task has been doubted again meanwhile. */
	cmpxchg(&row->stacks[stack].complete, ~0UL, complete);
	return found;
}
