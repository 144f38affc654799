/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a hit of a probe that has a "within" lies in an open call of its scope. */
#ifndef _SWGUARD_EMIT_SCOPE_H
#define _SWGUARD_EMIT_SCOPE_H

#include "arch/text.h"
#include "core/open_calls.h"
#include "core/probe.h"

/* The quick test, which rejects most hits. It needs no slot, as it calls nothing. */
static __always_inline bool swguard_scope_may_have(const struct swguard_probe *scope, int level)
{
	const struct swguard_open_call *call = swguard_open_calls(SWGUARD_WORD_WITHIN);

	return swguard_open_call_may_have(call, scope->id) && call->level == level;
}

/*
 * Whether the hit is the entry or the return of that very call. The kernel runs the hooks of one
 * function in the order of their registration, which must not decide whether such a hit passes.
 */
static __always_inline bool swguard_scope_is_edge(const struct swguard_open_call *call,
						  const struct swguard_hit *hit)
{
	const struct swguard_kind *kind = hit->probe->kind;

	return kind->call_frame && kind->call_frame(hit) == call->frame &&
	       kind->function(hit) - call->function <= SWGUARD_CALL_SITE_MAX;
}

/* The exact test. The calls of the hit's own level are at the top of the stack. */
static __always_inline bool swguard_scope_has(const struct swguard_hit *hit)
{
	const struct swguard_open_call *call = swguard_open_calls(SWGUARD_WORD_WITHIN);

	for (; call && call->level == hit->level; call = call->outer)
		if (call->key == hit->probe->scope->id && !swguard_scope_is_edge(call, hit))
			return true;
	return false;
}

#endif /* _SWGUARD_EMIT_SCOPE_H */
