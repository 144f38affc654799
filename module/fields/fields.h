/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe's fields and filter, in the form that a hit runs.
 *
 * A line is parsed once, into a struct swguard_fields. That structure has no pointers, and never
 * changes after the probe has been added, so hits at any level read it without a lock.
 *
 *   text --parse.c, filter_parse.c--> struct swguard_fields <--typed.c-- a module's array
 *   hit  --fetch.c--> struct swguard_values --filter.h--> admitted, filtered or missed
 *                                           --entry.c---> the bytes of swguard:NAME_hit
 */
#ifndef _SWGUARD_FIELDS_FIELDS_H
#define _SWGUARD_FIELDS_FIELDS_H

#include <linux/string.h>
#include <linux/types.h>

#include "core/limits.h"

/* A field's type without its size: uN, sN, xN, symbol, or either sort of string. */
enum swguard_type {
	SWGUARD_TYPE_UNSIGNED,
	SWGUARD_TYPE_SIGNED,
	SWGUARD_TYPE_HEX,
	SWGUARD_TYPE_SYMBOL,
	SWGUARD_TYPE_STRING,
};

/**
 * struct swguard_fetch - one FIELD=FETCH:TYPE
 * @mask: the bits that a number of this size has
 * @sign: the highest of those if the number is signed, and else 0
 * @base: an enum swguard_base
 * @type: an enum swguard_type
 * @size: the field's size in the trace event. For a string it is that of a __data_loc.
 * @depth: how many of @offsets are used. A string has at least one, which may be 0.
 * @direct: the field is a number in the context itself, and so is fetched without a call
 * @last: no field follows
 * @in_user: bit n is set if step n reads user space
 * @index: the offset in the context or the data; for any other base of $argN, N - 1
 * @length: for SWGUARD_BASE_DATA, how many bytes of the data the field has
 * @name: the offset of the field's name in swguard_fields.strings
 * @place: the field's offset in the trace event
 * @offsets: what each step adds to the address, innermost first. The last step reads the
 *           field itself, and each earlier step reads a pointer.
 */
struct swguard_fetch {
	u64 mask, sign;
	u8 base, type, size, depth;
	bool direct, last;
	u8 in_user;
	u16 index, length, name, place;
	s32 offsets[SWGUARD_DEREFS_MAX];
};

/**
 * enum swguard_test - what a comparison tests. The opposite tests only swap its two exits.
 * @SWGUARD_IN_RANGE: (number & mask) - operand <= span, unsigned. This serves every operator on
 *                    numbers, signed ones too. The number need not have been cut to its size.
 * @SWGUARD_IS_TEXT: the string equals the one at offset operand of swguard_fields.strings
 * @SWGUARD_FITS_GLOB: the string matches the glob at that offset
 */
enum swguard_test { SWGUARD_IN_RANGE, SWGUARD_IS_TEXT, SWGUARD_FITS_GLOB };

/* The exits that end a filter. Any lower value is the index of a comparison. */
enum { SWGUARD_EXIT_PASS = SWGUARD_COMPARISONS_MAX, SWGUARD_EXIT_REJECT };

/**
 * struct swguard_comparison - one FIELD OP VALUE
 * @mask: see enum swguard_test
 * @operand: see enum swguard_test
 * @span: see enum swguard_test
 * @index: a copy of the field's
 * @base: a copy of the field's; or SWGUARD_BASE_NONE if the field is read from memory
 * @field: the index of the field in swguard_fields.fetches
 * @test: an enum swguard_test
 * @exits: where the filter goes on if the test is false, and if it is true. An exit always leads
 *         to a later comparison, or ends the filter, so that &&, ||, ! and ( ) need no stack.
 */
struct swguard_comparison {
	u64 mask, operand, span;
	u16 index;
	u8 base, field, test;
	u8 exits[2];
};

/**
 * struct swguard_fields - all that follows the target in a probe's line
 * @nr_fetches: how many fields there are; at least 1
 * @nr_comparisons: how many comparisons the filter has, or 0 if there is no filter
 * @nr_strings: how many of the fields are strings
 * @may_fault: a fetch can fail, so the trace event has the field __faults
 * @all_direct: every field is direct
 * @trailer: the offset in the trace event of its struct swguard_entry_trailer
 * @strings_used: how much of @strings is used
 * @fetches: the fields, in the order of the line
 * @comparisons: the filter, which starts at the first of these
 * @strings: the fields' names and the filter's quoted strings, each with a NUL
 * @text: the fields and the filter as they are listed
 *
 * Unused bytes are zero. So two lines mean the same if all that comes before @text is equal.
 */
struct swguard_fields {
	u8 nr_fetches, nr_comparisons, nr_strings;
	bool may_fault, all_direct;
	u16 trailer, strings_used;
	struct swguard_fetch fetches[SWGUARD_FIELDS_MAX];
	struct swguard_comparison comparisons[SWGUARD_COMPARISONS_MAX];
	char strings[SWGUARD_LINE_MAX + 1];
	char text[SWGUARD_LINE_MAX + 1];
};

static inline const char *swguard_fields_name(const struct swguard_fields *fields, unsigned int i)
{
	return fields->strings + fields->fetches[i].name;
}

/* Returns the index of the field whose name is the first @len bytes of @name, or -1. */
static inline int swguard_fields_find(const struct swguard_fields *fields, const char *name,
				      size_t len)
{
	int i;

	for (i = 0; i < fields->nr_fetches; i++)
		if (strlen(swguard_fields_name(fields, i)) == len &&
		    !memcmp(swguard_fields_name(fields, i), name, len))
			return i;
	return -1;
}

/*
 * Copy a name or a quoted string of the line into fields->strings, and return its offset. It always
 * fits, because in the line each such string is followed by an = or a quote. The names of a typed
 * probe's fields fit because of their limits.
 */
static inline u16 swguard_fields_keep(struct swguard_fields *fields, const char *text, size_t len)
{
	u16 at = fields->strings_used;

	memcpy(fields->strings + at, text, len);
	fields->strings_used += len + 1;
	return at;
}

/* Either argument may be NULL, for a probe without fields. */
static inline bool swguard_fields_equal(const struct swguard_fields *a,
					const struct swguard_fields *b)
{
	return a && b ? !memcmp(a, b, offsetof(struct swguard_fields, text)) : a == b;
}

#endif /* _SWGUARD_FIELDS_FIELDS_H */
