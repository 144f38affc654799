/* SPDX-License-Identifier: GPL-2.0 */
/* A guard under test, and the nested holds that one context has on it. */
#ifndef _SWGUARD_CONTRACT_HOLDS_H
#define _SWGUARD_CONTRACT_HOLDS_H

#include "design.h"

/* One more than any design admits, even after an interrupt has freed its transition slot. */
#define CONTRACT_MAX_HOLDS	(CONTRACT_MAX_DEPTH + 3)

struct contract_guard {
	int (*get)(void);
	void (*put)(int rctx);
	struct contract_design design;
};

/**
 * struct contract_holds - the admitted gets of one context, which it puts in reverse order
 * @guard: the guard
 * @count: how many there are. During a get or a put, the guard may already or still have one more.
 * @last: what the last get has returned
 * @rctx: what each admitted get has returned
 */
struct contract_holds {
	const struct contract_guard *guard;
	int count, last;
	int rctx[CONTRACT_MAX_HOLDS];
};

static inline bool contract_get(struct contract_holds *holds)
{
	int rctx = holds->guard->get();

	holds->last = rctx;
	if (rctx < 0)
		return false;
	holds->rctx[holds->count] = rctx;
	WRITE_ONCE(holds->count, holds->count + 1);
	return true;
}

static inline void contract_put(struct contract_holds *holds)
{
	WRITE_ONCE(holds->count, holds->count - 1);
	holds->guard->put(holds->rctx[holds->count]);
}

/* Get until there are @count holds, or a get is refused. Returns how many there are. */
static inline int contract_take(struct contract_holds *holds, int count)
{
	while (holds->count < count && contract_get(holds))
		;
	return holds->count;
}

static inline void contract_put_all(struct contract_holds *holds)
{
	while (holds->count)
		contract_put(holds);
}

static inline bool contract_admits_more(struct contract_holds *holds)
{
	if (!contract_get(holds))
		return false;
	contract_put(holds);
	return true;
}

/* Whether a get at @level has returned something else for one of these holds. */
static inline bool contract_has_token(const struct contract_holds *holds, int level, int *token)
{
	int n;

	for (n = 0; n < holds->count; n++) {
		*token = holds->rctx[n];
		if (*token != level)
			return true;
	}
	return false;
}

static inline int contract_preempt_depth(void)
{
	return preempt_count() & PREEMPT_MASK;
}

#endif /* _SWGUARD_CONTRACT_HOLDS_H */
