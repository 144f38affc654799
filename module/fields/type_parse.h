/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_TYPE_PARSE_H
#define _SWGUARD_FIELDS_TYPE_PARSE_H

#include "fields/draft.h"

/**
 * struct swguard_cast - a :TYPE, or what stands in for one
 * @column: how the field is recorded
 * @form: an enum swguard_form_of_fetch
 * @size: the size of each number that is read
 * @count: the N of TYPE[N], or 0
 * @bit_width: for a bit-field, its width, and else 0
 * @bit_offset: its offset
 * @is_given: the line has the :TYPE
 * @is_big_endian: the type is be16, be32 or be64
 * @in_user: the type is ustring
 * @vfs: 'd' for %pd, 'D' for %pD, or 0
 */
struct swguard_cast {
	struct swguard_column column;
	u8 form, size, count, bit_width, bit_offset;
	bool is_given, is_big_endian, in_user;
	char vfs;
};

/* Parse any :TYPE. For bytes(FETCH), this stops after the opening parenthesis. */
const char *swguard_type_parse(struct swguard_draft *draft, struct swguard_cast *cast);

static inline struct swguard_cast swguard_cast_number(enum swguard_type type, u8 size)
{
	return (struct swguard_cast){ { type, size }, SWGUARD_FORM_NUMBER, size };
}

static inline struct swguard_cast swguard_cast_text(enum swguard_type type, u8 form, u8 size)
{
	return (struct swguard_cast){ { type, sizeof(u32) }, form, size };
}

#define SWGUARD_CAST_X64	swguard_cast_number(SWGUARD_TYPE_HEX, sizeof(u64))
#define SWGUARD_CAST_STRING	swguard_cast_text(SWGUARD_TYPE_STRING, SWGUARD_FORM_STRING, 0)

#endif /* _SWGUARD_FIELDS_TYPE_PARSE_H */
