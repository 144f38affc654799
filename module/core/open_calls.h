/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls that a task has entered, and that have not returned yet.
 *
 * They form a stack, whose top is a word of the task table. An interrupt pushes its calls on the
 * stack of the task that it has interrupted, and has popped them before that task goes on. So the
 * stack needs no lock, and goes with a task that sleeps or migrates. Each entry lies in the
 * kretprobe instance of its call.
 */
#ifndef _SWGUARD_CORE_OPEN_CALLS_H
#define _SWGUARD_CORE_OPEN_CALLS_H

#include "core/task_table.h"

/**
 * struct swguard_open_call - one entry of a stack
 * @outer: the entry below, or NULL
 * @keys: swguard_open_call_bit() of each key in this entry and those below it, so that most
 *        searches that will fail end at once, however deep the stack is
 * @key: what a search looks for: the function of a reentry probe, or a "within"
 * @level: the level at which the call was entered
 * @depth: for a reentry probe, how many entries from here down have @key
 * @function: for a "within", the address of the function's kprobe
 * @frame: for a "within", swguard_entry_key() of the call
 */
struct swguard_open_call {
	struct swguard_open_call *outer;
	unsigned long keys;
	u32 key;
	int level;
	union {
		unsigned long depth;
		struct {
			unsigned long function, frame;
		};
	};
};

static __always_inline unsigned long swguard_open_call_bit(u32 key)
{
	return BIT(key % BITS_PER_LONG);
}

static __always_inline struct swguard_open_call *swguard_open_calls(enum swguard_task_word stack)
{
	const struct swguard_task_row *row = swguard_task_find(stack);

	return row ? READ_ONCE(row->words[stack].call) : NULL;
}

/* Whether the key may be in this entry or below it. @call may be NULL. */
static __always_inline bool swguard_open_call_may_have(const struct swguard_open_call *call,
						       u32 key)
{
	return call && (call->keys >> key % BITS_PER_LONG) & 1;
}

/* The first entry from @call down that has the key, or NULL. */
static __always_inline const struct swguard_open_call *
swguard_open_call_find(const struct swguard_open_call *call, u32 key)
{
	for (; swguard_open_call_may_have(call, key); call = call->outer)
		if (call->key == key)
			return call;
	return NULL;
}

/* Returns false if the task table is full. The caller is a kprobe's handler, and so never nests. */
static __always_inline bool swguard_open_call_push(enum swguard_task_word stack,
						   struct swguard_open_call *call, u32 key,
						   int level)
{
	struct swguard_task_row *row = swguard_task_get(stack);

	if (unlikely(!row))
		return false;
	call->outer = row->words[stack].call;
	call->keys = swguard_open_call_bit(key) | (call->outer ? call->outer->keys : 0);
	call->key = key;
	call->level = level;
	barrier();	/* a hit in an interrupt reads the entry */
	WRITE_ONCE(row->words[stack].call, call);
	return true;
}

/* This does nothing for a call that could not be pushed, or whose stack is no longer in use. */
static __always_inline void swguard_open_call_pop(enum swguard_task_word stack,
						  const struct swguard_open_call *call)
{
	struct swguard_task_row *row = swguard_task_find(stack);

	if (likely(row && row->words[stack].call == call))
		WRITE_ONCE(row->words[stack].call, call->outer);
}

#endif /* _SWGUARD_CORE_OPEN_CALLS_H */
