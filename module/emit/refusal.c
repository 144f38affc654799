// SPDX-License-Identifier: GPL-2.0
/*
 * Accounting for a hit that has found its slot held.
 *
 * Saving a stack or publishing a live count runs code that can be probed, and each such hit would
 * be refused and reported in its turn, without end. So a report holds a second guard. A hit inside
 * a report is still counted, but calls nothing outside the module.
 */

#include "core/context.h"
#include "emit/refusal.h"
#include "perf/event.h"
#include "trace/probe_event.h"

static DEFINE_SWGUARD(reporting);

noinline void __hit_path swguard_emit_refusal(struct swguard __percpu *guard,
					      struct swguard_probe *probe, int level)
{
	int rctx = swguard_get(&reporting);
	unsigned long token = raw_cpu_read(guard->holder[level]);
	const struct swguard_probe *holder = (const struct swguard_probe *)token;
	struct swguard_refusal_log *log = &probe->refusals;

	swguard_probe_count(probe, SWGUARD_REFUSED + level);
	/* The token is 0 only if the holder has wrongly slept, and has since put its slot. */
	if (!token || (token & __SWGUARD_TOKEN_IS_CODE))
		swguard_refusal_log_add(log, level, 0, NULL, token, rctx >= 0);
	else if (guard == &__swguard_shared || swguard_context_may_hold(holder, level))
		swguard_refusal_log_add(log, level, holder->id, holder->name, 0, rctx >= 0);
	else
		swguard_refusal_log_add(log, level, 0, NULL, SWGUARD_TOKEN_UNKNOWN, rctx >= 0);
	swguard_perf_event_refusal(probe, level, rctx >= 0);
	if (rctx >= 0)
		__swguard_put(&reporting, rctx);
}

void __hit_path swguard_emit_withhold(struct swguard_probe *probe, int level)
{
	int rctx = swguard_get(&reporting);

	swguard_probe_count(probe, SWGUARD_ADMITTED + level);
	if (swguard_probe_event_is_on(probe))
		swguard_probe_count(probe, SWGUARD_UNSAMPLED);
	if (__swguard_hit_event_is_on())
		swguard_probe_count(probe, SWGUARD_UNSAMPLED);
	swguard_perf_event_withhold(probe, level, rctx >= 0);
	if (rctx >= 0)
		__swguard_put(&reporting, rctx);
}
