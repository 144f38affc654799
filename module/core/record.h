/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_RECORD_H
#define _SWGUARD_CORE_RECORD_H

#include "core/probe.h"

extern struct swguard_buffers __percpu *swguard_buffers;

/* Built in, we can be called before our initcall. */
static __always_inline bool swguard_record_ready(void)
{
	return !IS_BUILTIN(CONFIG_SWGUARD) || READ_ONCE(swguard_buffers);
}

/* perf puts a u32 before a raw record, and wants the two to end on a u64. */
static __always_inline size_t swguard_record_size(size_t payload)
{
	return ALIGN(offsetof(struct swguard_record, data) + payload + sizeof(u32), sizeof(u64)) -
	       sizeof(u32);
}

void swguard_record_build(struct swguard_hit *hit);
void swguard_record_repay(struct swguard_hit *hit);

/* Built for the first who asks. */
static __always_inline struct swguard_record *swguard_record_of(struct swguard_hit *hit)
{
	if (!hit->record)
		swguard_record_build(hit);
	return hit->record;
}

static __always_inline void swguard_record_done(struct swguard_hit *hit)
{
	if (hit->borrowed)
		swguard_record_repay(hit);
}

int swguard_record_init(void);
void swguard_record_uninit(void);

#endif /* _SWGUARD_CORE_RECORD_H */
