// SPDX-License-Identifier: GPL-2.0
/*
 * The exported gets, which <swguard/swguard.h> documents. The parentheses around each name keep the
 * macro of that name, which is the inline form, from expanding.
 */

#include <linux/export.h>

#include "arch/stack.h"
#include "emit/emit.h"
#include "emit/refusal.h"

static __always_inline int swguard_get_as(struct swguard __percpu *guard,
					  struct swguard_probe *probe, unsigned long token)
{
	int rctx = __swguard_get(guard, token);

	if (unlikely(rctx < 0))
		swguard_emit_refusal(guard, probe, __swguard_level());
	return rctx;
}

__hit_path int (swguard_get_recursion_context)(void)
{
	/* Built into the kernel, this can be called before our initcall has made the buffers. */
	if (IS_BUILTIN(CONFIG_SWGUARD) && !READ_ONCE(swguard_buffers))
		return -1;
	return swguard_get_as(&__swguard_shared, &swguard_direct_probe,
			      swguard_caller_token(_RET_IP_));
}
EXPORT_SYMBOL_GPL(swguard_get_recursion_context);

__hit_path int (swguard_get_recursion_context_for)(struct swguard_probe *probe)
{
	return swguard_get_as(&__swguard_shared, probe, swguard_probe_token(probe));
}
EXPORT_SYMBOL_GPL(swguard_get_recursion_context_for);

/* The caller's guard decides. The shared guard is needed only for the outputs. */
__hit_path int (swguard_get_watched)(struct swguard __percpu *guard, struct swguard_probe *probe)
{
	int rctx = swguard_get_as(guard, probe, swguard_probe_token(probe));

	if (unlikely(rctx < 0))
		return rctx;
	if (unlikely(swguard_context_is_held(rctx)))
		swguard_emit_withhold(probe, rctx);
	else
		swguard_emit_hit(probe, rctx, NULL, 0, _RET_IP_, swguard_frame());
	return rctx;
}
EXPORT_SYMBOL_GPL(swguard_get_watched);
