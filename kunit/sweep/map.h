/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_MAP_H
#define _SWGUARD_SWEEP_MAP_H

#include <linux/bits.h>

#include "stepper.h"

/* What the subject has disabled at a place, beyond what its level does. */
#define SWGUARD_IRQS_OFF	BIT(0)
#define SWGUARD_SOFTIRQS_OFF	BIT(1)
#define SWGUARD_PREEMPTION_OFF	BIT(2)

/**
 * struct swguard_place - the moment before one instruction of the subject
 * @ip: the instruction
 * @depth: of the stack. An interrupt or another caller that runs the instruction has another.
 * @step: how many instructions the subject has run before it, with those that are no places
 * @turn: how many places up to this one have this @ip and @depth
 * @hits: how many have this @ip
 * @previous: the number of the last place before it in its hash bucket, or 0
 * @masks: SWGUARD_*_OFF
 * @repeats: the place before or after it has the same @ip, as in a string instruction
 */
struct swguard_place {
	unsigned long ip;
	int depth;
	u32 step, turn, hits, previous;
	u8 masks;
	bool repeats;
};

/* The next stop on the way to a place: the @left-th time that the subject is at @ip and @depth. */
struct swguard_waypoint {
	unsigned long ip;
	int depth;
	u32 left;
};

/**
 * struct swguard_map - the places of a subject, numbered from 1, and the way to one of them
 * @places: room for SWGUARD_SWEEP_MAX_PLACES of them, after an unused one
 * @nr_places: how many have been recorded
 * @entry: the address of the subject
 * @return_ip: where it returns to
 * @steps: how many instructions the recording has seen
 * @last_ip: the last of those
 * @foreign_return: where the function of foreign.c that is running returns to, or 0
 * @preempt_count: in a stop at @entry
 * @softirq_count: likewise
 * @complete: the recording has reached the return
 * @overflowed: it has run out of room
 * @nr_before: how many places the recording before it had, or 0 if that was not complete
 * @changed: it differs from that
 * @anchor: the place that has the breakpoint, or 0
 * @tried: no place after @anchor and up to this one can have the breakpoint
 * @to_anchor: the first part of the way
 * @to_place: the second, which is stepped
 */
struct swguard_map {
	struct swguard_place *places;
	u32 nr_places;
	unsigned long entry, return_ip;
	u32 steps;
	unsigned long last_ip, foreign_return;
	unsigned int preempt_count, softirq_count;
	bool complete, overflowed, changed;
	u32 nr_before;
	u32 anchor, tried;
	struct swguard_waypoint to_anchor, to_place;
};

int swguard_map_init(struct swguard_map *map);
void swguard_map_uninit(struct swguard_map *map);

/* Recording. The second is called at each step. */
void swguard_map_begin(struct swguard_map *map, void (*subject)(void *arg));
enum swguard_resume swguard_map_record(struct swguard_map *map, struct pt_regs *regs, int depth);
void swguard_map_index(struct swguard_map *map);
unsigned long swguard_map_in_module(const struct swguard_map *map, u32 number);

/* Going to a place. @number must not fall from one call to the next, except after a rewind. */
static inline void swguard_map_rewind(struct swguard_map *map)
{
	map->anchor = 0;
	map->tried = 0;
}

bool swguard_map_anchor_at(struct swguard_map *map, u32 number);
void swguard_map_move_anchor(struct swguard_map *map, u32 number);
enum swguard_resume swguard_map_set_out(struct swguard_map *map, u32 number);
enum swguard_resume swguard_map_follow(struct swguard_map *map, unsigned long ip, int depth);

#endif /* _SWGUARD_SWEEP_MAP_H */
