// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "created": a probe that another module makes, and fires by calling the functions
 * below. They are documented in <swguard/swguard.h>. control/create.c makes such probes.
 */

#include <linux/export.h>

#include "core/emit.h"
#include "sources/kinds.h"

bool __hit_path swguard_emit(struct swguard_probe *probe, const void *data, size_t size)
{
	if (swguard_emit_is_typed(probe))
		return swguard_emit_typed(probe, data, size, _RET_IP_, swguard_frame());
	return SWGUARD_EMIT_HIT(probe, data, size, _RET_IP_, swguard_frame());
}
EXPORT_SYMBOL_GPL(swguard_emit);

void __hit_path swguard_emit_held(struct swguard_probe *probe, int rctx, const void *data,
				  size_t size)
{
	if (WARN_ONCE(rctx != __swguard_level() || !swguard_context_is_held(rctx),
		      "swguard: emit without a hold, in %pS\n", (void *)_RET_IP_))
		return;
	if (swguard_emit_count(probe, rctx) || swguard_emit_is_typed(probe))
		swguard_emit_output_held(probe, data, size, _RET_IP_, swguard_frame(), rctx);
}
EXPORT_SYMBOL_GPL(swguard_emit_held);

/* The parentheses keep the macro of the same name, which is the inline form, from expanding. */
int __hit_path (swguard_get_recursion_context_for)(struct swguard_probe *probe)
{
	int rctx = __swguard_get(&__swguard_shared, swguard_probe_token(probe));

	if (unlikely(rctx < 0))
		return swguard_emit_refused_by(&__swguard_shared, probe);
	return rctx;
}
EXPORT_SYMBOL_GPL(swguard_get_recursion_context_for);

int __hit_path (swguard_get_watched)(struct swguard __percpu *guard, struct swguard_probe *probe)
{
	int rctx = __swguard_get(guard, swguard_probe_token(probe));

	if (unlikely(rctx < 0))
		return swguard_emit_refused_by(guard, probe);
	if (swguard_emit_count(probe, rctx) || swguard_emit_is_typed(probe))
		return swguard_emit_watched(probe, _RET_IP_, swguard_frame(), rctx);
	return rctx;
}
EXPORT_SYMBOL_GPL(swguard_get_watched);

const struct swguard_kind swguard_created_kind = {
	.name = "created",
	.record_kind = SWGUARD_KIND_CREATED,
	.lockdown = LOCKDOWN_NONE,
};
