// SPDX-License-Identifier: GPL-2.0

#include "arch/text.h"
#include "compat/kprobes.h"
#include "core/earlier_calls.h"
#include "emit/scope.h"

/*
 * The entry and the return of a call are not within that call. The kernel runs the hooks of one
 * function in the order of their registration, which must not decide whether such a hit passes.
 */
static __always_inline bool swguard_scope_is_edge(const struct swguard_open_call *call,
						  const struct swguard_hit *hit)
{
	const struct swguard_kind *kind = hit->probe->kind;

	return kind->call_frame && kind->call_frame(hit) == call->frame &&
	       kind->function(hit) - call->function <= SWGUARD_CALL_SITE_MAX;
}

static __always_inline bool swguard_scope_has_earlier_call(struct swguard_task_row *row,
							   const struct swguard_hit *hit)
{
	const struct swguard_probe *probe = hit->probe;
	const struct swguard_kind *kind = probe->kind;
	bool at_edge;

	if (hit->level != SWGUARD_TASK ||
	    READ_ONCE(row->stacks[SWGUARD_PART_WITHIN].complete) & probe->scope_bit ||
	    (!SWGUARD_CAN_UNWIND_KRETPROBE && kind->record_kind == SWGUARD_KIND_KRETPROBE))
		return false;
	at_edge = kind->call_frame && kind->call_frame(hit);
	return swguard_earlier_calls_have(row, SWGUARD_PART_WITHIN, probe->scope->id,
					  at_edge ? kind->function(hit) : 0,
					  at_edge ? kind->caller(hit) : 0);
}

enum swguard_counter __hit_path swguard_scope_judge(const struct swguard_hit *hit)
{
	struct swguard_task_row *row = swguard_task_get(SWGUARD_PART_WITHIN);
	const struct swguard_open_call *call;
	bool is_within;

	if (!row)
		return rcu_access_pointer(swguard_task_tables[SWGUARD_PART_WITHIN]) ?
		       SWGUARD_MISSED : SWGUARD_FILTERED;
	/* The calls of the hit's own level are at the top. */
	for (call = row->stacks[SWGUARD_PART_WITHIN].top; call && call->level == hit->level;
	     call = call->outer)
		if (call->key == hit->probe->scope->id && !swguard_scope_is_edge(call, hit))
			return SWGUARD_ADMITTED;
	is_within = swguard_scope_has_earlier_call(row, hit);
	swguard_open_calls_note_outside(row, hit->level);
	return is_within ? SWGUARD_ADMITTED : SWGUARD_FILTERED;
}
