/* SPDX-License-Identifier: GPL-2.0 */
/* Describing the members of a structure, for swguard_probe_create_typed(). */
#ifndef _SWGUARD_FIELD_H
#define _SWGUARD_FIELD_H

#include <linux/stddef.h>
#include <linux/types.h>

/**
 * enum swguard_field_type - how a field is shown
 * @SWGUARD_FIELD_UNSIGNED: as an unsigned number
 * @SWGUARD_FIELD_SIGNED: as a signed number
 * @SWGUARD_FIELD_HEX: as a hexadecimal number
 * @SWGUARD_FIELD_TEXT: as a string, which ends at a NUL or at the end of the field
 */
enum swguard_field_type {
	SWGUARD_FIELD_UNSIGNED = 1,
	SWGUARD_FIELD_SIGNED,
	SWGUARD_FIELD_HEX,
	SWGUARD_FIELD_TEXT,
};

/**
 * struct swguard_field - one named value in the data of a typed probe
 * @name: a C identifier of at most 32 characters. A dot counts as an underscore.
 * @offset: where the value is in the data
 * @size: its length in bytes: 1, 2, 4 or 8 for a number
 * @type: how it is shown
 */
struct swguard_field {
	const char *name;
	size_t offset;
	size_t size;
	enum swguard_field_type type;
};

#ifdef __CHECKER__
/* sparse has no __builtin_classify_type(), so only the compiler refuses a wrong member. */
#define __swguard_is_pointer(m)	(sizeof(m) > 0)
#else
/* An array is classified as the pointer that it decays to, but only a pointer keeps its type. */
#define __swguard_is_pointer(m)							\
	(__builtin_classify_type(m) == __builtin_classify_type((void *)0) &&	\
	 __builtin_types_compatible_p(typeof(m), typeof(((void)0, (m)))))
#endif

/* 0 for a member that cannot be a field. An enum matches the integer type that holds it. */
#define __swguard_field_type(m)							\
	(__builtin_types_compatible_p(typeof(m), char[sizeof(m)]) ? SWGUARD_FIELD_TEXT :	\
	 _Generic((m), bool : SWGUARD_FIELD_UNSIGNED,				\
		  char : (char)-1 < 0 ? SWGUARD_FIELD_SIGNED : SWGUARD_FIELD_UNSIGNED,	\
		  __SWGUARD_BOTH_SIGNS(char), __SWGUARD_BOTH_SIGNS(short),	\
		  __SWGUARD_BOTH_SIGNS(int), __SWGUARD_BOTH_SIGNS(long),	\
		  __SWGUARD_BOTH_SIGNS(long long),				\
		default :							\
			__swguard_is_pointer(m) ? SWGUARD_FIELD_HEX : 0))

#define __SWGUARD_BOTH_SIGNS(type)						\
	signed type : SWGUARD_FIELD_SIGNED, unsigned type : SWGUARD_FIELD_UNSIGNED

#define __swguard_field_checked(type, text)					\
	((type) + 0 * sizeof(struct {						\
		_Static_assert(type, text " is not an integer, a pointer or an array of char");	\
		int unused;							\
	}))

/**
 * SWGUARD_FIELD() - the struct swguard_field for a member of a structure
 * @structure: the structure's type
 * @member: an integer, bool or enum, which is shown in decimal; a pointer, which is shown in hex
 *          and never followed; or an array of char, which is shown as text. Any other type is
 *          a compile error. A nested member such as "head.len" becomes the field head_len.
 */
#define SWGUARD_FIELD(structure, member)					\
{										\
	.name = #member,							\
	.offset = offsetof(structure, member),					\
	.size = sizeof(((structure *)0)->member),				\
	.type = __swguard_field_checked(__swguard_field_type(((structure *)0)->member),	\
					#member),				\
}

#endif /* _SWGUARD_FIELD_H */
