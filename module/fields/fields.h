/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe's fields and filter, in the form that a hit runs.
 *
 * A line is compiled into a struct swguard_fields, in which names have become offsets. That has no
 * pointers and never changes, so hits at any level read it without a lock.
 *
 *   text --parse.c--> struct swguard_draft --draft.c--> struct swguard_fields
 *   a module's array --typed.c--^
 *
 *   hit --fetch.c--> struct swguard_values --filter.c--> admitted, filtered or missed
 *                                          --entry.c---> the bytes of swguard:NAME_hit
 */
#ifndef _SWGUARD_FIELDS_FIELDS_H
#define _SWGUARD_FIELDS_FIELDS_H

#include <linux/string.h>
#include <linux/types.h>

#include "core/limits.h"

/* How a field is recorded and shown. The last two are strings, with and without quotes. */
enum swguard_type {
	SWGUARD_TYPE_UNSIGNED,
	SWGUARD_TYPE_SIGNED,
	SWGUARD_TYPE_HEX,
	SWGUARD_TYPE_SYMBOL,
	SWGUARD_TYPE_STRING,
	SWGUARD_TYPE_LIST,
};

/* What a fetch reads. Those up to SWGUARD_FORM_CHAR read one number. The rest need an address. */
enum swguard_form_of_fetch {
	SWGUARD_FORM_NUMBER,
	SWGUARD_FORM_SYMSTR,
	SWGUARD_FORM_CHAR,
	SWGUARD_FORM_STRING,
	SWGUARD_FORM_BYTES,
	SWGUARD_FORM_NUMBERS,
	SWGUARD_FORM_CHARS,
	SWGUARD_FORM_STRINGS,
};

/**
 * struct swguard_column - a field, as the trace event has it
 * @type: an enum swguard_type
 * @size: the size of the field, or of one of its elements. For a string it is that of a __data_loc.
 * @count: how many elements an array of numbers has, or 0
 */
struct swguard_column {
	u8 type, size, count;
};

/**
 * struct swguard_fetch - one FETCH:TYPE
 * @bits: the bits that the number has, once it has been shifted
 * @sign: the highest of those if the number is signed, and else 0
 * @constant: for SWGUARD_BASE_CONSTANT
 * @in_user: bit n is set if step n reads user space. The next bit is for the strings of an array.
 * @index: the offset in the context, the task, the data or the strings; or an argument's word
 * @length: the size of an array of char, or 0 for a string without one; the number of elements of
 *          any other array; for bytes(), which of the hidden fetches gives their number
 * @base: an enum swguard_base
 * @form: an enum swguard_form_of_fetch
 * @depth: how many of @offsets are used
 * @width: how many bytes are read for a number in memory: 1, 2, 4 or 8
 * @shift: how many low bits of those are dropped
 * @swap: how many bytes of a number are reversed, or 0
 * @offsets: what each step adds to the address, innermost first. The last step reads the field
 *           itself, and each earlier step reads a pointer.
 * @mask: the bits of the field's size
 * @column: the field's type
 * @direct: the field is a number in the context itself, and so is fetched without a call
 * @last: no field follows
 * @name: the offset of the field's name in the strings
 * @place: the field's offset in the trace event
 */
struct swguard_fetch {
	u64 bits, sign, constant;
	u32 in_user;
	u16 index, length;
	u8 base, form, depth, width, shift, swap;
	s32 offsets[SWGUARD_STEPS_MAX];

	u64 mask;
	struct swguard_column column;
	bool direct, last;
	u16 name, place;
};

/**
 * enum swguard_test - what a comparison tests. The opposite tests only swap its two exits.
 * @SWGUARD_IN_RANGE: (number & mask) - operand <= span, unsigned. This serves every operator that
 *                    has a constant, signed ones too.
 * @SWGUARD_IS_EQUAL: two numbers are equal
 * @SWGUARD_IS_LESS: the first of two numbers is less
 * @SWGUARD_SHARES_BITS: two numbers have a bit in common
 * @SWGUARD_IS_TEXT: a string equals the other
 * @SWGUARD_FITS_GLOB: a string matches the other, which is a glob
 */
enum swguard_test {
	SWGUARD_IN_RANGE,
	SWGUARD_IS_EQUAL,
	SWGUARD_IS_LESS,
	SWGUARD_SHARES_BITS,
	SWGUARD_IS_TEXT,
	SWGUARD_FITS_GLOB,
};

/* The exits that end a filter. Any lower value is the index of a comparison. */
enum { SWGUARD_EXIT_PASS = SWGUARD_COMPARISONS_MAX, SWGUARD_EXIT_REJECT };

/* In place of the index of a comparison's second fetch. */
#define SWGUARD_NO_FETCH	U8_MAX

/**
 * struct swguard_comparison - one test of a filter
 * @mask: see SWGUARD_IN_RANGE. For two numbers, the bits of the first, or all if it is signed.
 * @operand: see SWGUARD_IN_RANGE. For a quoted string, its offset from this structure.
 * @span: see SWGUARD_IN_RANGE. For two numbers, as @mask is for the first. For a quoted string, how
 *        many of its bytes a string has to begin with, the NUL included unless it is a glob.
 * @base: a copy of the fetch's, if swguard_filter_registers() can make the test; or
 *        SWGUARD_BASE_NONE
 * @peek_base: the same, for swguard_filter_peek()
 * @index: for both, a copy of the fetch's
 * @width: for the second, likewise
 * @depth: for the second, the fetch's, negated
 * @test: an enum swguard_test
 * @shift: how far @mask, @operand and @span are shifted, to fit the bits where they were read
 * @fetches: the indices of the two sides' fetches
 * @is_signed: for two numbers, whether each is signed
 * @exits: where the filter goes on if the test is false, and if it is true. An exit always leads
 *         to a later comparison, or ends the filter, so that &&, ||, ! and ( ) need no stack.
 * @steps: for the second, the fetch's offsets with SWGUARD_READ_BIAS added. They fill the end.
 */
struct swguard_comparison {
	u64 mask, operand, span;
	u8 base, peek_base;
	u16 index;
	u8 width;
	s8 depth;
	u8 test, shift;
	u8 fetches[2];
	bool is_signed[2];
	u8 exits[2];
	unsigned long steps[SWGUARD_STEPS_MAX];
};

/* The fields for the hits whose kind's callee() is from @first to @last, at @offset from ours. */
struct swguard_variant {
	unsigned long first, last;
	size_t offset;
};

/* What the fields were compiled from, besides their text. */
#define SWGUARD_USES_SIGNATURE	BIT(0)
#define SWGUARD_USES_TYPES	BIT(1)
#define SWGUARD_USES_SYMBOLS	BIT(2)
#define SWGUARD_USES_NAMES	BIT(3)	/* of arguments or of their members */
#define SWGUARD_USES_ALL_ARGS	BIT(4)
#define SWGUARD_USES_GUESSES	BIT(5)	/* for what cannot be looked up yet */

/**
 * struct swguard_fields - all that follows the target in a probe's line
 * @nr_fields: how many fields there are. Without any, the probe has no trace event.
 * @nr_comparisons: how many comparisons the filter has, or 0 if there is no filter
 * @nr_strings: how many of the fields are strings
 * @uses: a set of SWGUARD_USES_*
 * @may_fault: a fetch can fail, so the trace event has the field __faults
 * @all_direct: every field is direct, and there are no variants
 * @trailer: the offset in the trace event of its struct swguard_entry_trailer
 * @all_arguments: the offset in the strings of the fields that stand for $arg*
 * @comparisons: the offset from here of the filter
 * @strings: that of the fields' names and the quoted strings, each with a NUL
 * @size: that of the end of the strings, rounded up. Any variants follow, in order of their @first.
 * @nr_variants: if callees need different fetches, how many callees there are. This structure then
 *               serves any other, and each variant has the same layout.
 * @fetches: the fields, in the order of the line, and then the hidden fetches: those that only the
 *           filter or a bytes() needs
 *
 * Unused bytes are zero, so that structures can be compared whole.
 */
struct swguard_fields {
	u8 nr_fields, nr_comparisons, nr_strings, uses;
	bool may_fault, all_direct;
	u16 trailer, all_arguments;
	u32 comparisons, strings, size, nr_variants;
	struct swguard_fetch fetches[];
};

static __always_inline struct swguard_comparison *
swguard_fields_filter(const struct swguard_fields *fields)
{
	return (void *)fields + fields->comparisons;
}

static __always_inline const char *swguard_fields_string(const struct swguard_fields *fields,
							 size_t offset)
{
	return (const char *)fields + fields->strings + offset;
}

static __always_inline struct swguard_variant *
swguard_fields_variants(const struct swguard_fields *fields)
{
	return (void *)fields + fields->size;
}

static inline const char *swguard_fields_name(const struct swguard_fields *fields, unsigned int i)
{
	return swguard_fields_string(fields, fields->fetches[i].name);
}

static __always_inline bool swguard_column_is_text(const struct swguard_column *column)
{
	return column->type >= SWGUARD_TYPE_STRING;
}

static __always_inline size_t swguard_column_bytes(const struct swguard_column *column)
{
	return column->size * (column->count ?: 1);
}

static inline bool swguard_fetches_read_the_same(const struct swguard_fetch *a,
						 const struct swguard_fetch *b)
{
	return !memcmp(a, b, offsetof(struct swguard_fetch, mask));
}

struct swguard_probe;

bool swguard_fields_have(const struct swguard_fields *fields, const char *name);
bool swguard_fields_equal(const struct swguard_fields *a, const struct swguard_fields *b);
bool swguard_fields_same_layout(const struct swguard_fields *a, const struct swguard_fields *b);
struct swguard_column swguard_column_merge(struct swguard_column a, struct swguard_column b);
void swguard_fields_give(struct swguard_probe *probe, const struct swguard_fields *fields);

#endif /* _SWGUARD_FIELDS_FIELDS_H */
