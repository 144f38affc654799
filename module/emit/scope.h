/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a hit of a probe that has a "within" lies in an open call of its scope. */
#ifndef _SWGUARD_EMIT_SCOPE_H
#define _SWGUARD_EMIT_SCOPE_H

#include "core/probe.h"
#include "core/task_table.h"

/* The quick test, which rejects most hits. It needs no slot, as it calls nothing. */
static __always_inline bool swguard_scope_rules_out(const struct swguard_probe *probe, long level)
{
	const struct swguard_task_row *row = swguard_task_find(SWGUARD_PART_WITHIN);

	/* Either value is right, if the task is being doubted just now. */
	return likely(row && data_race(row->outside[level]) & probe->scope_bit);
}

/* The exact test. Returns SWGUARD_ADMITTED, _FILTERED, or _MISSED if the task table is full. */
enum swguard_counter swguard_scope_judge(const struct swguard_hit *hit);

#endif /* _SWGUARD_EMIT_SCOPE_H */
