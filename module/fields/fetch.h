/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_FETCH_H
#define _SWGUARD_FIELDS_FETCH_H

#include <linux/bits.h>

#include "arch/syscall.h"
#include "fields/read.h"
#include "fields/values.h"

static __always_inline unsigned long swguard_fetch_from_context(const void *context, u16 offset)
{
	return *(const unsigned long *)(context + offset);
}

/* Fetch from a base that needs no slot. Returns false for any other, or if the value is lost. */
static __always_inline bool swguard_fetch_register(u8 base, u16 index, const void *context,
						   long value, u64 *number)
{
	struct pt_regs *regs = (struct pt_regs *)context;

	if (likely(base == SWGUARD_BASE_CONTEXT))
		*number = swguard_fetch_from_context(context, index);
	else if (base == SWGUARD_BASE_NONE || base > SWGUARD_BASE_TASK_ID)
		return false;
	else if (base == SWGUARD_BASE_TASK_ID)
		*number = *(pid_t *)((void *)current + index);
	else if (base == SWGUARD_BASE_SAVED)
		*number = ((const unsigned long *)value)[index];
	else if (base == SWGUARD_BASE_RETURN_REG)
		*number = (long)regs_return_value(regs);
	else if (base == SWGUARD_BASE_VALUE)
		*number = value;
	else if (base == SWGUARD_BASE_CALL_ARG ||
		 !swguard_syscall_lost_args(syscall_get_nr(current, regs), value))
		*number = swguard_call_argument(regs, index);
	else
		return false;
	return true;
}

/* The same for any base up to SWGUARD_BASE_LEVEL. A constant is left for the caller to add. */
static __always_inline bool swguard_fetch_plain_base(u8 base, u16 index, long level,
						     const void *context, long value, u64 *number)
{
	if (likely(base == SWGUARD_BASE_CONTEXT))
		*number = swguard_fetch_from_context(context, index);
	else if (base == SWGUARD_BASE_CURRENT)
		*number = (unsigned long)current;
	else if (base == SWGUARD_BASE_CONSTANT)
		*number = 0;
	else if (base == SWGUARD_BASE_CPU)
		*number = raw_smp_processor_id();
	else if (base == SWGUARD_BASE_LEVEL)
		*number = level;
	else
		return swguard_fetch_register(base, index, context, value, number);
	return true;
}

/* Cut a number down to the fetch's bits, and extend it again with its sign or with zeroes. */
static __always_inline u64 swguard_fetch_narrow(const struct swguard_fetch *fetch, u64 number)
{
	return ((number & fetch->bits) ^ fetch->sign) - fetch->sign;
}

/* Each level has an element. It is allocated for the first probe with fields. */
extern struct swguard_values __percpu *swguard_all_values;

/* The callers of the functions from here to swguard_fetch_all() hold the hit's slot. */
void swguard_fetch_pick_variant(struct swguard_hit *hit);
void swguard_fetch_field(const struct swguard_hit *hit, const struct swguard_fetch *fetch,
			 unsigned long field);

/* For a filter. These take any of the hit's fetches, and fetch a field only once. */
bool swguard_fetch_number(const struct swguard_hit *hit, unsigned int index, u64 *number);
const char *swguard_fetch_whole(const struct swguard_hit *hit, unsigned int index, bool side);

/* This comes before any fetch. */
static __always_inline void swguard_fetch_begin(struct swguard_hit *hit)
{
	hit->values = raw_cpu_ptr(swguard_all_values) + hit->level;
	memset(hit->values, 0, offsetof(struct swguard_values, hidden));
	if (unlikely(hit->fields->nr_variants))
		swguard_fetch_pick_variant(hit);
}

/* Fetch a field into hit->values, unless that has been done. */
static __always_inline void swguard_fetch_once(const struct swguard_hit *hit,
					       const struct swguard_fetch *fetch,
					       unsigned long field)
{
	u64 number;

	if (fetch->direct) {
		number = swguard_fetch_from_context(hit->context, fetch->index);
		hit->values->of[field].number = swguard_fetch_narrow(fetch, number);
	} else if (!(hit->values->fetched & BIT_ULL(field))) {
		swguard_fetch_field(hit, fetch, field);
	}
}

/* Fetch the fields that the filter has left. This begins the fetches, if the filter has not. */
static __always_inline void swguard_fetch_all(struct swguard_hit *hit)
{
	const struct swguard_fetch *fetch;
	unsigned long field = 0;

	if (!hit->values)
		swguard_fetch_begin(hit);
	fetch = hit->fields->fetches;
	do {
		swguard_fetch_once(hit, fetch, field++);
	} while (!fetch++->last);
}

/* Allocate whatever the hits of new fields will need. Under swguard_registry_mutex. */
int swguard_fetch_prepare(const struct swguard_fields *fields);
void swguard_fetch_uninit(void);

#endif /* _SWGUARD_FIELDS_FETCH_H */
