/* SPDX-License-Identifier: GPL-2.0 */
/* The shared recursion contexts, as the rest of the module uses them. See context.c. */
#ifndef _SWGUARD_CORE_CONTEXT_H
#define _SWGUARD_CORE_CONTEXT_H

#include <linux/build_bug.h>
#include <swguard/swguard.h>

#include "core/probe.h"

/* The row "[direct]" of stats. It counts the refused calls of swguard_get_recursion_context(). */
extern struct swguard_probe swguard_direct_probe;

/* The memory of one slot. core/record.c writes up to 8 zeroes after a record. */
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

/* A held slot contains a token: see <swguard/inline.h>. This is that of a plain swguard_get(). */
#define SWGUARD_TOKEN_UNKNOWN	__SWGUARD_TOKEN_IS_CODE

static_assert(__alignof__(struct swguard_probe) > __SWGUARD_TOKEN_IS_CODE);

static __always_inline unsigned long swguard_probe_token(const struct swguard_probe *probe)
{
	return (unsigned long)probe;
}

static __always_inline unsigned long swguard_caller_token(unsigned long ip)
{
	return ip | __SWGUARD_TOKEN_IS_CODE;
}

/* The caller has preemption off, and runs at this level. */
static __always_inline bool swguard_context_is_held(long level)
{
	return raw_cpu_read(__swguard_shared.holder[level]);
}

bool swguard_context_may_hold(const struct swguard_probe *probe, int level);

/* A created probe is known from the first of these calls to the second. */
void swguard_context_remember(struct swguard_probe *probe);
void swguard_context_forget(struct swguard_probe *probe);

int swguard_context_init(void);
void swguard_context_uninit(void);

#endif /* _SWGUARD_CORE_CONTEXT_H */
