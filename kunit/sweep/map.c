// SPDX-License-Identifier: GPL-2.0
/*
 * The places of a subject, and the cheapest way to each.
 *
 * Stepping to each place would take time in the square of their number. So the subject is stepped
 * through once, to record them. A trial then runs at full speed to a breakpoint at its place or
 * shortly before it, the anchor, and steps only from there. In a loop, the breakpoint is still hit
 * in every turn.
 */

#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <swguard/kunit.h>

#include "foreign.h"
#include "map.h"

/* Moving the breakpoint costs some 50 steps on x86, so it pays to step a few places beyond it. */
#define STEPS_PER_MOVE	8

/* The instructions that are no places have to be stepped through all the same. */
#define STEPS_MAX	(8 * SWGUARD_SWEEP_MAX_PLACES)

/* A stepper that finishes such a function at once does not count it, but a trial steps through. */
#define FOREIGN_STEPS	32

/* The longest instruction that any architecture has. */
#define CALL_SIZE_MAX	15

#define HASH_BITS_OF_MAP	12

/* Only one sweep runs at a time. */
static u32 buckets[1 << HASH_BITS_OF_MAP];

int swguard_map_init(struct swguard_map *map)
{
	map->places = kvmalloc_array(SWGUARD_SWEEP_MAX_PLACES + 1, sizeof(*map->places),
				     GFP_KERNEL);
	return map->places ? 0 : -ENOMEM;
}

void swguard_map_uninit(struct swguard_map *map)
{
	kvfree(map->places);
}

void swguard_map_begin(struct swguard_map *map, void (*subject)(void *arg))
{
	*map = (struct swguard_map){
		.places = map->places,
		.entry = (unsigned long)subject,
		.nr_before = map->complete ? map->nr_places : 0,
	};
}

static u8 swguard_map_masks(const struct swguard_map *map, struct pt_regs *regs)
{
	return (swguard_regs_irqs_on(regs) ? 0 : SWGUARD_IRQS_OFF) |
	       (softirq_count() == map->softirq_count ? 0 : SWGUARD_SOFTIRQS_OFF) |
	       (preempt_count() == map->preempt_count ? 0 : SWGUARD_PREEMPTION_OFF);
}

/* Whether this is the first instruction of a function that has no places. */
static bool swguard_map_passes_over(struct swguard_map *map, struct pt_regs *regs)
{
	unsigned long ip = instruction_pointer(regs), back = swguard_regs_return_address(regs);
	bool is_called = ip != back && back - map->last_ip - 1 < CALL_SIZE_MAX;

	map->last_ip = ip;
	if (!is_called || !swguard_is_foreign(ip))
		return false;
	map->foreign_return = back;
	map->steps += FOREIGN_STEPS;
	return true;
}

enum swguard_resume swguard_map_record(struct swguard_map *map, struct pt_regs *regs, int depth)
{
	unsigned long ip = instruction_pointer(regs);
	struct swguard_place *place;

	if (!map->nr_places) {
		if (ip != map->entry)
			return SWGUARD_STEP;
		map->return_ip = swguard_regs_return_address(regs);
		map->preempt_count = preempt_count();
		map->softirq_count = softirq_count();
	}
	map->complete = ip == map->return_ip;
	map->overflowed = !map->complete &&
			  (map->nr_places == SWGUARD_SWEEP_MAX_PLACES || ++map->steps > STEPS_MAX);
	if (map->complete || map->overflowed) {
		map->changed |= map->nr_places != map->nr_before;
		return SWGUARD_FREE;
	}
	if (map->foreign_return && ip != map->foreign_return)
		return SWGUARD_STEP;
	map->foreign_return = 0;
	if (swguard_map_passes_over(map, regs))
		return SWGUARD_FINISH;
	place = &map->places[++map->nr_places];
	place->step = map->steps;
	map->changed |= map->nr_places > map->nr_before || place->ip != ip;
	place->ip = ip;
	place->depth = depth;
	place->masks = swguard_map_masks(map, regs);
	return SWGUARD_STEP;
}

/* Count the earlier visits to a place's address, from the nearest ones in its bucket. */
static void swguard_map_count(struct swguard_map *map, struct swguard_place *place)
{
	struct swguard_place *earlier;
	u32 number;

	place->turn = 1;
	place->hits = 1;
	for (number = place->previous; number; number = earlier->previous) {
		earlier = &map->places[number];
		if (earlier->ip != place->ip)
			continue;
		place->hits = max(place->hits, earlier->hits + 1);
		if (earlier->depth == place->depth) {
			place->turn += earlier->turn;
			return;
		}
	}
}

void swguard_map_index(struct swguard_map *map)
{
	struct swguard_place *place;
	u32 number, *bucket;

	memset(buckets, 0, sizeof(buckets));
	for (number = 1; number <= map->nr_places; number++) {
		place = &map->places[number];
		bucket = &buckets[hash_long(place->ip, HASH_BITS_OF_MAP)];
		place->previous = *bucket;
		*bucket = number;
		swguard_map_count(map, place);
		place->repeats = number > 1 && place[-1].ip == place->ip;
		if (place->repeats)
			place[-1].repeats = true;
	}
}

/*
 * A place in one of the kernel's functions says little without the call that led there. Returns the
 * address of the last place up to @number that is in a module other than ours, or 0.
 */
unsigned long swguard_map_in_module(const struct swguard_map *map, u32 number)
{
	char symbol[KSYM_SYMBOL_LEN];

	for (; number; number--) {
		sprint_symbol_no_offset(symbol, map->places[number].ip);
		if (strchr(symbol, '[') && !strstr(symbol, "[" KBUILD_MODNAME "]"))
			return map->places[number].ip;
	}
	return 0;
}

/* A string instruction stops at each of its turns under the trap flag, but not at a breakpoint. */
bool swguard_map_anchor_at(struct swguard_map *map, u32 number)
{
	if (map->places[number].repeats || !swguard_stepper_break_at(map->places[number].ip))
		return false;
	map->anchor = number;
	return true;
}

/* How many traps it takes to reach place @number from a breakpoint at place @anchor. */
static u32 swguard_map_traps(const struct swguard_map *map, u32 anchor, u32 number)
{
	const struct swguard_place *from = &map->places[anchor];

	return map->places[number].step + (anchor ? from->hits - from->step : 0);
}

void swguard_map_move_anchor(struct swguard_map *map, u32 number)
{
	u32 now = swguard_map_traps(map, map->anchor, number), candidate;

	for (candidate = number; candidate > map->tried; candidate--)
		if (swguard_map_traps(map, candidate, number) + STEPS_PER_MOVE < now &&
		    swguard_map_anchor_at(map, candidate))
			break;
	map->tried = number;
}

/* Returns how the subject is to begin. */
enum swguard_resume swguard_map_set_out(struct swguard_map *map, u32 number)
{
	const struct swguard_place *from = &map->places[map->anchor ?: 1];
	const struct swguard_place *to = &map->places[number];

	map->to_anchor = (struct swguard_waypoint){ from->ip, from->depth, from->turn };
	map->to_place = (struct swguard_waypoint){ to->ip, to->depth };
	for (; from <= to; from++)
		map->to_place.left += from->ip == to->ip && from->depth == to->depth;
	return map->anchor ? SWGUARD_RUN : SWGUARD_STEP;
}

static bool swguard_waypoint_reached(struct swguard_waypoint *point, unsigned long ip, int depth)
{
	if (point->left && ip == point->ip && depth == point->depth)
		point->left--;
	return !point->left;
}

/* Called at each stop. Returns SWGUARD_STAY at the place. */
enum swguard_resume swguard_map_follow(struct swguard_map *map, unsigned long ip, int depth)
{
	if (!swguard_waypoint_reached(&map->to_anchor, ip, depth))
		return map->anchor ? SWGUARD_RUN : SWGUARD_STEP;
	return swguard_waypoint_reached(&map->to_place, ip, depth) ? SWGUARD_STAY : SWGUARD_STEP;
}
