/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_TERM_H
#define _SWGUARD_FIELDS_TERM_H

#include "fields/cast.h"

enum swguard_term_sort {
	SWGUARD_TERM_FETCH,
	SWGUARD_TERM_NUMBER,
	SWGUARD_TERM_TEXT,
	SWGUARD_TERM_FUNCTION,
};

/**
 * struct swguard_term - one side of a comparison, or the length of a bytes()
 * @sort: what it is
 * @operand: a fetch, which is not complete. Every sort has its start.
 * @cast: any :TYPE of that
 * @in_function: .function follows it
 * @magnitude: a number without its sign; or the address of a function
 * @size: the size of a function, or 0 if it has been unloaded
 * @is_negative: the sign of a number
 * @is_hex: the number is written with 0x
 * @is_named: the number is written as a name
 * @text: what stands between the quotes
 */
struct swguard_term {
	enum swguard_term_sort sort;
	struct swguard_operand operand;
	struct swguard_cast cast;
	bool in_function;
	u64 magnitude;
	unsigned long size;
	bool is_negative, is_hex, is_named;
	struct swguard_name text;
};

/* @other is the other side of the comparison, if that has been parsed; or NULL. */
const char *swguard_term_parse(struct swguard_draft *draft, struct swguard_term *term,
			       const struct swguard_term *other);

static inline bool swguard_term_is_lost(const struct swguard_term *term)
{
	return term->sort == SWGUARD_TERM_FETCH && term->operand.where == SWGUARD_NOWHERE;
}

#endif /* _SWGUARD_FIELDS_TERM_H */
