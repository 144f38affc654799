/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_VALUES_H
#define _SWGUARD_FIELDS_VALUES_H

#include "core/context.h"
#include "core/hit.h"
#include "fields/fields.h"

/**
 * union swguard_value - what one fetch has found
 * @number: a number, extended to 64 bits with its sign or with zeroes. It is 0 after a fault.
 * @text: a string, as it was in memory
 * @text.at: where the string is in the struct swguard_buffers of the hit's slot. A fetched string
 *           is in the scratch buffer, and a NUL follows it. A typed probe's is in the record.
 * @text.len: how many bytes of the string were kept
 * @text.cut: the string had more bytes than that
 *
 * An array of strings is one text, in which each string has an enum swguard_element before it and
 * a NUL after it.
 */
union swguard_value {
	u64 number;
	struct {
		u16 at, len;
		bool cut;
	} text;
};

enum swguard_element { SWGUARD_ELEMENT_WHOLE, SWGUARD_ELEMENT_CUT, SWGUARD_ELEMENT_FAULT };

/**
 * struct swguard_values - the fields of one hit. Each slot has this structure.
 * @fetched: bit n is set once field n has been fetched. Each field is fetched at most once, so
 *           that the trace event shows the very values that passed the filter.
 * @faults: bit n is set if the fetch of field n failed
 * @scratch_used: how much of the scratch buffer the strings have taken
 * @arrays_used: how much of @arrays is taken
 * @needs_marks: some string was cut, or has a byte that may need an escape
 * @whole: for each side of a comparison, 1 more than the fetch whose whole string it has, or 0
 * @hidden: what a hidden fetch has found
 * @of: the value of each field that has been fetched. For an array, its offset in @arrays.
 * @rest: for each string that was cut, its address; for a symstr, its number
 * @arrays: the elements of the arrays of numbers, as they are recorded
 */
struct swguard_values {
	u64 fetched, faults;
	u16 scratch_used, arrays_used;
	bool needs_marks;
	u8 whole[2];
	union swguard_value hidden, of[SWGUARD_FIELDS_MAX];
	unsigned long rest[SWGUARD_FIELDS_MAX];
	u8 arrays[SWGUARD_ARRAY_BYTES_MAX];
};

static_assert(SWGUARD_FIELDS_MAX <= 8 * sizeof_field(struct swguard_values, fetched));
static_assert(offsetof(struct swguard_buffers, scratch) == 0);

static __always_inline const char *swguard_value_text(const struct swguard_hit *hit,
						      const union swguard_value *value)
{
	return (const char *)swguard_context_buffers(hit->level) + value->text.at;
}

#endif /* _SWGUARD_FIELDS_VALUES_H */
