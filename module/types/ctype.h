/* SPDX-License-Identifier: GPL-2.0 */
/* C types, with their typedefs and qualifiers resolved. */
#ifndef _SWGUARD_TYPES_CTYPE_H
#define _SWGUARD_TYPES_CTYPE_H

#include "types/nearest.h"

enum swguard_sort {
	SWGUARD_CTYPE_UNKNOWN,
	SWGUARD_CTYPE_VOID,
	SWGUARD_CTYPE_INTEGER,	/* enums and _Bool too */
	SWGUARD_CTYPE_POINTER,
	SWGUARD_CTYPE_ARRAY,
	SWGUARD_CTYPE_STRUCT,	/* unions too */
	SWGUARD_CTYPE_FUNCTION,
	SWGUARD_CTYPE_OPAQUE,	/* a struct that is only declared, or has several definitions */
};

/**
 * struct swguard_ctype - the type of an argument or a member. All zeroes is an unknown type.
 * @sort: what sort of type it is
 * @size: its size in bytes, or 0 if that is not known
 * @count: the number of an array's elements
 * @is_signed: it is a signed integer
 * @is_text: it is an array of char, or a pointer to const char or const unsigned char
 * @is_code: it is a pointer to a function
 * @in_user: it is a pointer that is known to point into user space
 * @tag: the name of a struct, or ""
 * @btf: the BTF that has @id
 * @id: the record of a struct; or that of what a pointer points at, or an array consists of
 * @spelling: in place of those two, what a pointer points at as it is written in C; see spelled.c
 */
struct swguard_ctype {
	enum swguard_sort sort;
	u32 size, count;
	bool is_signed, is_text, is_code, in_user;
	const char *tag;
	const struct swguard_btf *btf;
	u32 id;
	struct swguard_name spelling;
};

/**
 * struct swguard_member - a member of a struct
 * @type: its type
 * @bit: its offset from the start of the struct, in bits
 * @width: the number of bits of a bit-field, or 0
 */
struct swguard_member {
	struct swguard_ctype type;
	u64 bit;
	unsigned int width;
};

struct swguard_ctype swguard_ctype_of(const struct swguard_btf *btf, u32 id);

/* The type of a typedef's name or of a tag, by a mask of kinds. Unknown unless it is unique. */
struct swguard_ctype swguard_ctype_named(const struct swguard_btf *btf, struct swguard_name name,
					 unsigned long kinds);

/* If the struct has no such member, this offers all that it has to @nearest, and returns false. */
bool swguard_ctype_member(const struct swguard_ctype *parent, struct swguard_name name,
			  struct swguard_member *member, struct swguard_nearest *nearest);

/* Whether a member of the struct is not at a multiple of its size, as in a packed struct. */
bool swguard_ctype_is_misaligned(const struct swguard_ctype *type);

/* Returns 0, -ENOENT after offering all enumerators, or -ENOTUNIQ if enums disagree. */
int swguard_ctype_enumerator(const struct swguard_btf *btf, struct swguard_name name, u64 *value,
			     bool *negative, struct swguard_nearest *nearest);

#endif /* _SWGUARD_TYPES_CTYPE_H */
