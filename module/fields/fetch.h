/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_FETCH_H
#define _SWGUARD_FIELDS_FETCH_H

#include <linux/bits.h>

#include "arch/syscall.h"
#include "core/context.h"
#include "core/hit.h"
#include "core/probe.h"
#include "fields/fields.h"

/**
 * union swguard_value - what one fetch has found
 * @number: a number, extended to 64 bits with its sign or with zeroes. It is 0 after a fault.
 * @pointer: an address that the fetch has read on its way
 * @text: a string, as it was in memory
 * @text.at: where the string is in the struct swguard_buffers of the hit's slot. A fetched string
 *           is in the scratch buffer, and a NUL follows it. A typed probe's is in the record.
 * @text.len: how many bytes of the string were kept
 * @text.cut: the string had more bytes than that
 */
union swguard_value {
	u64 number;
	unsigned long pointer;
	struct {
		u16 at, len;
		bool cut;
	} text;
};

/**
 * struct swguard_values - the fields of one hit
 * @fetched: bit n is set once field n has been fetched. Each field is fetched at most once, so
 *           that the trace event shows the very values that passed the filter. A direct field
 *           cannot change during a hit, and does not use its bit.
 * @faults: bit n is set if the fetch of field n failed
 * @scratch_used: how much of the scratch buffer the strings have taken
 * @needs_marks: some string was cut, or has a byte that may need an escape
 * @whole: 1 more than the field that swguard_fetch_whole() has last read, or 0
 * @of: the value of each field that has been fetched
 * @rest: for each string that was cut, the address of the first byte that was not kept
 */
struct swguard_values {
	u16 fetched, faults, scratch_used;
	bool needs_marks;
	u8 whole;
	union swguard_value of[SWGUARD_FIELDS_MAX];
	unsigned long rest[SWGUARD_FIELDS_MAX];
};

static_assert(SWGUARD_FIELDS_MAX <= 8 * sizeof_field(struct swguard_values, fetched));

static __always_inline void swguard_values_init(struct swguard_values *values)
{
	memset(values, 0, offsetof(struct swguard_values, of));
}

/* Read an unsigned number of 1, 2, 4 or 8 bytes. */
static __always_inline u64 swguard_number_load(const void *from, unsigned int size)
{
	switch (size) {
	case 1:
		return *(const u8 *)from;
	case 2:
		return *(const u16 *)from;
	case 4:
		return *(const u32 *)from;
	default:
		return *(const u64 *)from;
	}
}

static_assert(offsetof(struct swguard_buffers, scratch) == 0);

static __always_inline const char *swguard_fetch_text(const struct swguard_hit *hit,
						      const union swguard_value *value)
{
	return (const char *)swguard_context_buffers(hit->level) + value->text.at;
}

/* Cut a number down to the field's size, and extend it again with its sign or with zeroes. */
static __always_inline u64 swguard_fetch_narrow(const struct swguard_fetch *fetch, u64 number)
{
	return ((number & fetch->mask) ^ fetch->sign) - fetch->sign;
}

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
	else if (base == SWGUARD_BASE_NONE || base > SWGUARD_BASE_PID)
		return false;
	else if (base == SWGUARD_BASE_PID)
		*number = current->pid;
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

void swguard_fetch_field(const struct swguard_hit *hit, const struct swguard_fetch *fetch,
			 unsigned long field);
const char *swguard_fetch_whole(const struct swguard_hit *hit, unsigned long field);

/* Allocate whatever the hits of a new probe will need. Under swguard_registry_mutex. */
int swguard_fetch_prepare(const struct swguard_fields *fields);
void swguard_fetch_uninit(void);

/* Fetch a field into hit->values, unless that has been done. Returns false if the fetch failed. */
static __always_inline bool swguard_fetch_once(const struct swguard_hit *hit,
					       const struct swguard_fields *fields,
					       unsigned long field)
{
	const struct swguard_fetch *fetch = &fields->fetches[field];
	struct swguard_values *values = hit->values;

	if (likely(fetch->direct)) {
		u64 number = swguard_fetch_from_context(hit->context, fetch->index);

		values->of[field].number = swguard_fetch_narrow(fetch, number);
		return true;
	}
	if (!(values->fetched & BIT(field)))
		swguard_fetch_field(hit, fetch, field);
	return !(values->faults & BIT(field));
}

static __always_inline void swguard_fetch_all(const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	unsigned long i, nr = fields->nr_fetches;

	for (i = 0; i < nr; i++)
		swguard_fetch_once(hit, fields, i);
}

#endif /* _SWGUARD_FIELDS_FETCH_H */
