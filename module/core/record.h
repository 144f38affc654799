/* SPDX-License-Identifier: GPL-2.0 */
/* Building a hit's struct swguard_record, whose layout is in <swguard/record.h>. */
#ifndef _SWGUARD_CORE_RECORD_H
#define _SWGUARD_CORE_RECORD_H

#include <linux/kernel.h>
#include <swguard/record.h>

#include "core/hit.h"

/*
 * How many bytes to hand to perf for a record with this much payload. perf writes a u32 before the
 * record, and needs the two together to be a multiple of 8 bytes.
 */
static __always_inline size_t swguard_record_size(size_t payload)
{
	return ALIGN(offsetof(struct swguard_record, data) + payload + sizeof(u32), sizeof(u64)) -
	       sizeof(u32);
}

void swguard_record_build(struct swguard_hit *hit);

/* The first output that needs the record builds it, and the other outputs share it. */
static __always_inline struct swguard_record *swguard_record_of(struct swguard_hit *hit)
{
	if (!hit->record)
		swguard_record_build(hit);
	return hit->record;
}

#endif /* _SWGUARD_CORE_RECORD_H */
