/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls that a task has entered, and that have not returned yet.
 *
 * They form a stack, whose top is in the task table. An interrupt pushes its calls on the stack of
 * the task that it has interrupted, and has popped them before that task goes on. So the stack
 * needs no lock, and goes with a task that sleeps or migrates. Each entry lies in the kretprobe
 * instance of its call.
 */
#ifndef _SWGUARD_CORE_OPEN_CALLS_H
#define _SWGUARD_CORE_OPEN_CALLS_H

#include "core/task_table.h"

/**
 * struct swguard_followed - a function whose calls go on a stack
 * @key: what a search looks for: the function of a reentry probe, or a scope
 * @bit: the bit that stands for @key, and for other keys too. A scope's is one of the lowest 16.
 * @start: the function's address
 * @size: its size
 * @node: in a list of core/earlier_calls.c
 */
struct swguard_followed {
	u32 key;
	unsigned long bit;
	unsigned long start, size;
	struct list_head node;
};

/**
 * struct swguard_open_call - one entry of a stack
 * @outer: the entry below, or NULL
 * @bits: the bit of this entry and of each below it, so that most searches that will fail end at
 *        once, however deep the stack is
 * @key: that of the function
 * @level: the level at which the call was entered
 * @depth: for a reentry probe, how many open calls have @key, this one included
 * @function: for a scope, the function's address
 * @frame: for a scope, swguard_entry_key() of the call
 */
struct swguard_open_call {
	struct swguard_open_call *outer;
	unsigned long bits;
	u32 key;
	int level;
	union {
		unsigned long depth;
		struct {
			unsigned long function, frame;
		};
	};
};

/* The first entry from @call down that has the function's key, or NULL. */
static __always_inline const struct swguard_open_call *
swguard_open_call_find(const struct swguard_open_call *call,
		       const struct swguard_followed *function)
{
	for (; call && call->bits & function->bit; call = call->outer)
		if (call->key == function->key)
			return call;
	return NULL;
}

/* The caller is a kprobe's handler, and so never nests. */
static __always_inline void swguard_open_call_push(struct swguard_open_call **top,
						   struct swguard_open_call *call,
						   const struct swguard_followed *function,
						   int level)
{
	call->outer = *top;
	call->bits = function->bit | (call->outer ? call->outer->bits : 0);
	call->key = function->key;
	call->level = level;
	barrier();	/* a hit in an interrupt reads the entry */
	WRITE_ONCE(*top, call);
}

/* Bring one level of row->outside up to date. An interrupt is never in an earlier call. */
static __always_inline void swguard_open_calls_note_outside(struct swguard_task_row *row, int level)
{
	const struct swguard_open_call *top = row->stacks[SWGUARD_PART_WITHIN].top;
	unsigned long outside = level ? ~0UL : READ_ONCE(row->stacks[SWGUARD_PART_WITHIN].complete);

	if (top && top->level >= level)
		outside &= ~top->bits;
	WRITE_ONCE(row->outside[level], outside);
}

#endif /* _SWGUARD_CORE_OPEN_CALLS_H */
