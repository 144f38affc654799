/* SPDX-License-Identifier: GPL-2.0 */
/* How a guard differs on purpose from swguard's, and so how many gets it has to admit. */
#ifndef _SWGUARD_CONTRACT_DESIGN_H
#define _SWGUARD_CONTRACT_DESIGN_H

#include <linux/bits.h>
#include <swguard/guard.h>

/* The holds of two levels have to fit in the 8 bits of the preempt count. */
#define CONTRACT_MAX_DEPTH	64

/**
 * struct contract_design - all zeroes is swguard's. docs/backporting.md has the words for these.
 * @token: a get returns any value of 0 or more, and any negative one to refuse
 * @depth: how many holders a slot admits; 0 counts as 1
 * @shares: for each level, a bit for each other level that has the same slot
 * @transition: there is one more slot, for any level whose own is full. While it is held, the put
 *              of an interrupt may free it in place of the interrupt's own slot.
 * @caller_pins: the caller disables preemption, and the guard does not
 * @masks_irqs: interrupts are off during a hold
 * @per_task: a hold belongs to the task, and so preemption may stay on
 * @no_nmi: no NMI calls the guard
 */
struct contract_design {
	bool token;
	unsigned int depth;
	unsigned int shares[SWGUARD_NR_LEVELS];
	bool transition, caller_pins, masks_irqs, per_task, no_nmi;
};

static inline int contract_depth(const struct contract_design *design)
{
	return design->depth ?: 1;
}

/* How many gets a free guard admits in a row. */
static inline int contract_capacity(const struct contract_design *design)
{
	return contract_depth(design) + design->transition;
}

/* How many more it admits at @level, if each level has as many holders as @held says. */
static inline int contract_room(const struct contract_design *design, const int *held, int level)
{
	bool transition_is_free = design->transition;
	int room = 0, slot, other, left;

	for (slot = 0; slot < SWGUARD_NR_LEVELS; slot++) {
		left = contract_depth(design);
		for (other = 0; other < SWGUARD_NR_LEVELS; other++)
			if (other == slot || design->shares[slot] & BIT(other))
				left -= held[other];
		if (left < 0)
			transition_is_free = false;
		else if (slot == level)
			room = left;
	}
	return room + transition_is_free;
}

/* The same, for an interrupt at @level over @holders holders at the level @below. */
static inline int contract_room_over(const struct contract_design *design, int below, int holders,
				     int level)
{
	int held[SWGUARD_NR_LEVELS] = { };

	held[below] = holders;
	return contract_room(design, held, level);
}

#endif /* _SWGUARD_CONTRACT_DESIGN_H */
