/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a probe's filter on a hit. It fetches only what decides the outcome.
 *
 * Most hits are rejected, so there are two shortcuts. Each keeps nothing that it has fetched, and
 * gives up at the first comparison that it cannot make. swguard_filter_run() then starts afresh.
 */
#ifndef _SWGUARD_FIELDS_FILTER_H
#define _SWGUARD_FIELDS_FILTER_H

#include "fields/fetch.h"

/* In place of a hit's counter: a shortcut has given up. */
#define SWGUARD_UNDECIDED	SWGUARD_NR_COUNTERS

/* Returns the hit's counter: SWGUARD_ADMITTED, _FILTERED or _MISSED. This begins the fetches. */
enum swguard_counter swguard_filter_run(struct swguard_hit *hit);

static __always_inline bool swguard_filter_in_range(const struct swguard_comparison *comparison,
						    u64 number)
{
	return (number & comparison->mask) - comparison->operand <= comparison->span;
}

/* The shortcut for comparisons of a register with a constant. It needs no call and no slot. */
static __always_inline enum swguard_counter
swguard_filter_registers(const struct swguard_probe *probe,
			 const struct swguard_comparison *comparison, const void *context,
			 long value)
{
	unsigned int next;
	u64 number;

	/* Nothing here changes. READ_ONCE() saves a rejected hit loads, and callers a register. */
	for (;;) {
		if (likely(comparison->base == SWGUARD_BASE_CONTEXT))
			number = swguard_fetch_from_context(context, comparison->index);
		else if (!swguard_fetch_register(READ_ONCE(comparison->base), comparison->index,
						 context, value, &number))
			return SWGUARD_UNDECIDED;
		if (swguard_filter_in_range(comparison, number)) {
			if (likely(comparison->exits[1] == SWGUARD_EXIT_REJECT))
				return SWGUARD_FILTERED;
			next = READ_ONCE(comparison->exits[1]);
		} else {
			if (likely(comparison->exits[0] == SWGUARD_EXIT_REJECT))
				return SWGUARD_FILTERED;
			next = READ_ONCE(comparison->exits[0]);
		}
		if (next == SWGUARD_EXIT_PASS)
			return SWGUARD_ADMITTED;
		/* Fields that have replaced these come from the same text, with the same exits. */
		comparison = READ_ONCE(probe->filter) + next;
	}
}

/* The other ways in which swguard_filter_peek() can end. */
enum { SWGUARD_EXIT_FAULT = SWGUARD_EXIT_REJECT + 1, SWGUARD_EXIT_UNDECIDED };

/* Compare a string with the start of the quoted one, up to the first byte that differs. */
static __always_inline unsigned int
swguard_filter_peek_at_text(const struct swguard_comparison *comparison, unsigned long addr)
{
	const u8 *end = (const u8 *)comparison + comparison->operand + comparison->span;
	long left = -comparison->span;
	u64 byte;

	barrier();	/* as below */
	addr -= left;
	if (unlikely(!swguard_may_read_inline(addr)))
		return SWGUARD_EXIT_UNDECIDED;
	do {
		if (unlikely(!swguard_read_inline(&byte, addr + left, 1)))
			return SWGUARD_EXIT_FAULT;
		if ((u8)byte != end[left])
			return comparison->exits[0];
	} while (++left);
	/* What is left of a glob is most often a lone *. */
	if (comparison->test == SWGUARD_IS_TEXT || (end[0] == '*' && !end[1]))
		return comparison->exits[1];
	return SWGUARD_EXIT_UNDECIDED;
}

/* Make the test on what is at an address that has SWGUARD_READ_BIAS added, and has been checked. */
static __always_inline unsigned int
swguard_filter_peek_at_end(const struct swguard_comparison *comparison, unsigned long biased)
{
	u64 number;

	OPTIMIZER_HIDE_VAR(biased);	/* or each step would subtract the bias */
	if (unlikely(!comparison->width))
		return swguard_filter_peek_at_text(comparison, biased - SWGUARD_READ_BIAS);
	if (unlikely(!swguard_read_inline(&number, biased - SWGUARD_READ_BIAS, comparison->width)))
		return SWGUARD_EXIT_FAULT;
	if (swguard_filter_in_range(comparison, number))
		return comparison->exits[1];
	return comparison->exits[0];
}

static __always_inline unsigned int
swguard_filter_peek_at(const struct swguard_comparison *comparison, long level, const void *context,
		       long value)
{
	const unsigned long *end = comparison->steps + SWGUARD_STEPS_MAX;
	unsigned long biased;
	u64 number;
	long step;

	if (unlikely(!swguard_fetch_plain_base(comparison->peek_base, comparison->index, level,
					       context, value, &number)))
		return SWGUARD_EXIT_UNDECIDED;
	step = comparison->depth;
	if (unlikely(!step))
		return comparison->exits[swguard_filter_in_range(comparison, number)];
	for (;;) {
		barrier();	/* or PAGE_OFFSET would take a register, which has to be saved */
		biased = number + end[step];
		if (unlikely(!swguard_may_read_inline(biased - SWGUARD_READ_BIAS)))
			return SWGUARD_EXIT_UNDECIDED;
		if (!++step)
			return swguard_filter_peek_at_end(comparison, biased);
		if (unlikely(!swguard_read_inline(&number, biased - SWGUARD_READ_BIAS,
						  sizeof(long))))
			return SWGUARD_EXIT_FAULT;
	}
}

/*
 * The shortcut for comparisons of the kernel's memory with a constant. It makes no call. But a
 * fault runs the kernel's handler, which can have a probe, so the caller holds the slot. The caller
 * has disabled page faults too. Returns whether the hit is rejected, and else sets *exit.
 */
static __always_inline bool swguard_filter_peek(const struct swguard_probe *probe, long level,
						const void *context, long value, unsigned int *exit)
{
	const struct swguard_comparison *comparison = READ_ONCE(probe->filter);

	for (;;) {
		*exit = swguard_filter_peek_at(comparison, level, context, value);
		if (likely(*exit == SWGUARD_EXIT_REJECT))
			return true;
		OPTIMIZER_HIDE_VAR(*exit);	/* or both tests would be made at once */
		if (*exit >= SWGUARD_EXIT_PASS)
			return false;
		comparison = READ_ONCE(probe->filter) + *exit;
	}
}

#endif /* _SWGUARD_FIELDS_FILTER_H */
