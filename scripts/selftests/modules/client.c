// SPDX-License-Identifier: GPL-2.0
/* A user of swguard.ko: it emits the created probe "client" from the target's tracepoint. */

#define SWGUARD_DEBUG

#include <linux/module.h>
#include <swguard/kunit.h>
#include <swguard/swguard.h>

#include "target.h"
#include "target_trace.h"

static struct swguard_probe *probe;
static u8 own_data[SWGUARD_NR_LEVELS][SWGUARD_SCRATCH_SIZE];
static DEFINE_SWGUARD(guard);

static void fill(u8 *data, u8 first, int level, size_t from, size_t to)
{
	for (; from < to; from++)
		data[from] = swg_data_byte(first, level, from);
}

static void verify(const u8 *data, u8 first, int level, size_t size)
{
	while (size--)
		if (data[size] != swg_data_byte(first, level, size))
			return swg_fault();
}

/* Each call site is used twice, and must warn once and change nothing. */
static noinline void make_bad_puts(void)
{
	int count = preempt_count(), rctx, i;

	for (i = 0; i < 2; i++) {
		swguard_put(&guard, SWGUARD_TASK);
		rctx = swguard_get(&guard);
		swguard_put(&guard, -1);
		swguard_put(&guard, SWGUARD_NMI);
		if (swguard_get(&guard) != -1)
			swg_fault();
		swguard_put(&guard, rctx);
		swguard_put_recursion_context(-1);
		swguard_emit_held(probe, SWGUARD_TASK, NULL, 0);
	}
	if (preempt_count() != count)
		swg_fault();
}

static void swg_client_tick(void *unused, long flags, long serial, long size, long offset)
{
	struct swg_fire again = { .count = 1, .size = size, .offset = offset };
	size_t filled = flags & FIRE_VERIFY ? SWGUARD_SCRATCH_SIZE : offset + size;
	int rctx, level;
	u8 *scratch;

	if (unlikely(flags & FIRE_BAD_PUTS))
		return make_bad_puts();
	/* The exported functions, which no other test module calls. */
	rctx = (swguard_get_recursion_context)();
	if (rctx < 0) {
		/* So that the probe, too, has a refusal to show. */
		if (swguard_emit(probe, NULL, 0))
			swg_fault();
		return;
	}

	scratch = swguard_scratch(rctx);
	fill(scratch, serial, rctx, 0, filled / 2);
	if (flags & FIRE_RECURSE)
		swg_fire_here(&again);
	again.flags = flags;
	for (level = rctx + 1; (flags & FIRE_NEST) && level < SWGUARD_NR_LEVELS; level++)
		if (!swguard_run_at(level, swg_fire_here, &again))
			break;
	fill(scratch, serial, rctx, filled / 2, filled);

	swguard_emit_held(probe, rctx, flags & FIRE_OWN_DATA ? own_data[rctx] : scratch + offset,
			  size);
	verify(scratch, serial, rctx, filled);
	(swguard_put_recursion_context)(rctx);
}

static int __init swg_client_init(void)
{
	int level, err;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		fill(own_data[level], OWN_FIRST_BYTE, level, 0, SWGUARD_SCRATCH_SIZE);
	probe = swguard_probe_create("client");
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	err = register_trace_swg_tick(swg_client_tick, NULL);
	if (err)
		swguard_probe_destroy(probe);
	return err;
}

static void __exit swg_client_exit(void)
{
	unregister_trace_swg_tick(swg_client_tick, NULL);
	tracepoint_synchronize_unregister();
	swguard_probe_destroy(probe);
}

module_init(swg_client_init);
module_exit(swg_client_exit);

MODULE_DESCRIPTION("A user of swguard, for its selftests");
MODULE_LICENSE("GPL");
