/* SPDX-License-Identifier: GPL-2.0 */
/* The shared recursion contexts, as the rest of the module uses them. See context.c. */
#ifndef _SWGUARD_CORE_CONTEXT_H
#define _SWGUARD_CORE_CONTEXT_H

#include <linux/build_bug.h>
#include <swguard/swguard.h>

#include "core/probe.h"
#include "core/refusal_log.h"

DECLARE_SWGUARD(swguard_reporting_guard);

/* The row "[direct]" of stats. It counts the refused calls of swguard_get_recursion_context(). */
extern struct swguard_probe swguard_direct_probe;

/**
 * struct swguard_buffers - the memory that comes with one slot of the shared guard
 * @scratch: for the holder, through swguard_scratch()
 * @record: for the record of a hit, and the zeroes that core/record.c writes after it
 */
struct swguard_buffers {
	u8 scratch[SWGUARD_SCRATCH_SIZE] __aligned(sizeof(u64));
	u8 record[sizeof(struct swguard_record) + sizeof(u64)] __aligned(sizeof(u64));
};

/* Each CPU has an array of SWGUARD_NR_LEVELS. */
extern struct swguard_buffers __percpu *swguard_buffers;

/* The caller holds the slot of this level. */
static __always_inline struct swguard_buffers *swguard_context_buffers(int level)
{
	return raw_cpu_ptr(swguard_buffers) + level;
}

/*
 * A held slot contains a token that names its holder: the address of a probe, or an
 * address in the holder's code with this bit set.
 */
#define SWGUARD_TOKEN_IS_CODE	__SWGUARD_TOKEN_IS_CODE

/* The token of a plain swguard_get(), which names nobody. */
#define SWGUARD_TOKEN_UNKNOWN	SWGUARD_TOKEN_IS_CODE

static_assert(__alignof__(struct swguard_probe) > SWGUARD_TOKEN_IS_CODE);

static __always_inline unsigned long swguard_probe_token(const struct swguard_probe *probe)
{
	return (unsigned long)probe;
}

static __always_inline unsigned long swguard_caller_token(unsigned long ip)
{
	return ip | SWGUARD_TOKEN_IS_CODE;
}

/* The caller of these two has preemption off, and runs at this level. */
static __always_inline bool swguard_context_is_held(int level)
{
	return raw_cpu_read(__swguard_shared.holder[level]);
}

/* For a hit that has found the slot free. Taking the slot a second time changes nothing. */
static __always_inline void swguard_context_take(int level, const struct swguard_probe *probe)
{
	__swguard_take(&__swguard_shared, level, swguard_probe_token(probe));
}

bool swguard_context_may_hold(const struct swguard_probe *probe, int level);

/**
 * swguard_refusal_begin() - count and log a hit that a guard has refused
 * @guard: the shared guard, or a module's own guard that is watched
 * @probe: the probe that was refused
 * @level: the current level
 *
 * Taking a stack or telling perf runs code that can be probed, and each such hit would be
 * refused and reported in its turn, without end. So a report holds a second guard. A
 * refusal inside a report is still counted, but calls nothing outside the module.
 *
 * Context: Any.
 * Return: The value for swguard_refusal_end(). It is negative inside another report, and
 *         the caller must then call nothing that could be probed.
 */
static __always_inline int swguard_refusal_begin(struct swguard __percpu *guard,
						 struct swguard_probe *probe, int level)
{
	int rctx = swguard_get(&swguard_reporting_guard);
	unsigned long token = raw_cpu_read(guard->holder[level]);
	const struct swguard_probe *holder = (const struct swguard_probe *)token;
	struct swguard_refusal_log *log = &probe->refusals;

	swguard_probe_count(probe, SWGUARD_REFUSED + level);
	/* The token is 0 only if the holder has wrongly slept, and has since put its slot. */
	if (!token || (token & SWGUARD_TOKEN_IS_CODE))
		swguard_refusal_log_add(log, level, 0, NULL, token, rctx >= 0);
	else if (guard == &__swguard_shared || swguard_context_may_hold(holder, level))
		swguard_refusal_log_add(log, level, holder->id, holder->name, 0, rctx >= 0);
	else
		swguard_refusal_log_add(log, level, 0, NULL, SWGUARD_TOKEN_UNKNOWN, rctx >= 0);
	return rctx;
}

static __always_inline void swguard_refusal_end(int rctx)
{
	if (rctx >= 0)
		__swguard_put(&swguard_reporting_guard, rctx);
}

/* A created probe is known from the first of these calls to the second. */
void swguard_context_remember(struct swguard_probe *probe);
void swguard_context_forget(struct swguard_probe *probe);

int swguard_context_init(void);
void swguard_context_uninit(void);

#endif /* _SWGUARD_CORE_CONTEXT_H */
