// SPDX-License-Identifier: GPL-2.0
/* A handler of the target's tracepoint, with the watched guard "watched" and the event "typed". */

#include <linux/module.h>
#include <swguard/swguard.h>

#include "target.h"
#include "target_trace.h"

static const struct swguard_field fields[] = {
	SWGUARD_FIELD(struct swg_typed, tiny), SWGUARD_FIELD(struct swg_typed, serial),
	SWGUARD_FIELD(struct swg_typed, err), SWGUARD_FIELD(struct swg_typed, head.len),
	SWGUARD_FIELD(struct swg_typed, pointer), SWGUARD_FIELD(struct swg_typed, full),
	SWGUARD_FIELD(struct swg_typed, text),
};

static unsigned int nr_fields = ARRAY_SIZE(fields);
module_param(nr_fields, uint, 0);
MODULE_PARM_DESC(nr_fields, "How many of the fields the typed probe has");

static char text[sizeof_field(struct swg_typed, text)] = "text";
module_param_string(text, text, sizeof(text), 0600);
MODULE_PARM_DESC(text, "What the field of this name has");

static bool watch_typed;
module_param(watch_typed, bool, 0600);
MODULE_PARM_DESC(watch_typed, "Whether the typed probe is the one that watches the guard");

static DEFINE_SWGUARD(guard);
static struct swguard_probe *watched, *typed;

static void swg_adopter_emit_held(const struct swg_typed *data, size_t size)
{
	int rctx = swguard_get_recursion_context_for(typed);

	if (rctx < 0)
		return;
	swguard_emit_held(typed, rctx, memcpy(swguard_scratch(rctx), data, sizeof(*data)), size);
	if (memcmp(swguard_scratch(rctx), data, sizeof(*data)))
		swg_fault();
	swguard_put_recursion_context(rctx);
}

static noinline void swg_adopter_emit(long flags, long serial, long size)
{
	struct swg_typed data = {
		.tiny = -3, .serial = serial + BIT_ULL(63), .err = -ENOENT, .head.len = U16_MAX,
		.pointer = (void *)0xbeef, .full = { 'f', 'u', 'l', 'l' }
	};

	memcpy(data.text, text, sizeof(text));
	if (flags & FIRE_IN_SCRATCH)
		swg_adopter_emit_held(&data, size);
	else
		swguard_emit(typed, size ? &data : NULL, size);
}

static void swg_adopter_tick(void *unused, long flags, long serial, long size, long offset)
{
	struct swguard_probe *probe = watch_typed ? typed : watched;
	/* Take turns between the inline form and the exported function. */
	int rctx = serial & 1 ? (swguard_get_watched)(&guard, probe) :
				swguard_get_watched(&guard, probe);

	if (rctx < 0)
		return;
	if (flags & FIRE_REENTER)
		swg_fire_here(&(struct swg_fire){ .count = 1 });
	swg_adopter_emit(flags, serial, size);
	swguard_put(&guard, rctx);
}

static int __init swg_adopter_init(void)
{
	int err;

	watched = swguard_probe_create("watched");
	typed = swguard_probe_create_typed("typed", fields,
					   min_t(size_t, nr_fields, ARRAY_SIZE(fields)));
	err = PTR_ERR_OR_ZERO(watched) ?: PTR_ERR_OR_ZERO(typed) ?:
	      register_trace_swg_tick(swg_adopter_tick, NULL);
	if (err) {
		swguard_probe_destroy(typed);
		swguard_probe_destroy(watched);
	}
	return err;
}

static void __exit swg_adopter_exit(void)
{
	unregister_trace_swg_tick(swg_adopter_tick, NULL);
	tracepoint_synchronize_unregister();
	swguard_probe_destroy(typed);
	swguard_probe_destroy(watched);
}

module_init(swg_adopter_init);
module_exit(swg_adopter_exit);

MODULE_DESCRIPTION("A module with its own guard and a typed probe, for swguard's selftests");
MODULE_LICENSE("GPL");
