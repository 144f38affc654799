/* SPDX-License-Identifier: GPL-2.0 */
/* The data behind the file "recursions": who held the slot when a probe was refused. */
#ifndef _SWGUARD_CORE_REFUSAL_LOG_H
#define _SWGUARD_CORE_REFUSAL_LOG_H

#include <linux/atomic.h>
#include <linux/types.h>

#include "core/limits.h"

/*
 * A refusal cannot allocate memory, so the rows of all probes come from one static pool. This many
 * take 45 KiB, and are more than anybody reads.
 */
#define SWGUARD_REFUSAL_ROWS_MAX	128

/* Enough frames to reach from the refused hit back to the holder, with a few of its callers. */
#define SWGUARD_REFUSAL_STACK_DEPTH	32

struct module;

/**
 * struct swguard_refusal_row - the refusals of one probe, at one level, by one holder
 * @next: the next row of the same log. It never changes once the row is published.
 * @level: the level of the refused hits
 * @holder_id: the id of the probe that held the slot, or 0 if no probe did
 * @holder_ip: if @holder_id is 0, the caller of swguard_get_recursion_context(); or 0 or 1 if the
 *             holder is not known
 * @holder_name: a copy of the holding probe's name, because that probe may be removed
 * @count: how many hits were refused
 * @stack_claimed: some CPU has begun to fill in @stack
 * @depth: how many entries of @stack are valid
 * @stack: the call chain of one of the refused hits, usually the first
 */
struct swguard_refusal_row {
	struct swguard_refusal_row *next;
	int level;
	u32 holder_id;
	unsigned long holder_ip;
	char holder_name[SWGUARD_NAME_MAX + 1];
	atomic64_t count;
	atomic_t stack_claimed;
	unsigned int depth;
	unsigned long stack[SWGUARD_REFUSAL_STACK_DEPTH];
};

/* The refusals of one probe. Rows are only ever added, until the probe is freed. */
struct swguard_refusal_log {
	struct swguard_refusal_row *first;	/* the newest */
	atomic64_t unlisted;			/* refusals that found the pool of rows empty */
};

static __always_inline struct swguard_refusal_row *
swguard_refusal_log_first(struct swguard_refusal_log *log)
{
	/* Pairs with the cmpxchg() in swguard_refusal_log_row(), which publishes a row. */
	return READ_ONCE(log->first);
}

void swguard_refusal_log_add(struct swguard_refusal_log *log, int level, u32 holder_id,
			     const char *holder_name, unsigned long holder_ip, bool take_stack);
void swguard_refusal_log_forget(struct module *mod, bool only_init);
void swguard_refusal_log_free(struct swguard_refusal_log *log);

#endif /* _SWGUARD_CORE_REFUSAL_LOG_H */
