/* SPDX-License-Identifier: GPL-2.0 */
/* The records of one BTF file, by id and by name. See the kernel's Documentation/bpf/btf.rst. */
#ifndef _SWGUARD_TYPES_BTF_H
#define _SWGUARD_TYPES_BTF_H

#include "compat/btf.h"

/**
 * struct swguard_btf - the BTF of vmlinux or of a module, checked and indexed
 * @base: for a module, the BTF of vmlinux, whose ids and strings this one's continue; or NULL
 * @types: the file's records
 * @strings: the file's strings, of which the last ends where they do
 * @first_id: the id of the first record
 * @nr_types: how many records there are
 * @first_string: the offset by which a record refers to the start of @strings
 * @strings_size: the size of @strings
 * @offsets: where each record is in @types
 * @by_name: a hash table of ids, with linear probing. An enum is also under each enumerator.
 * @name_mask: 1 less than the size of @by_name
 * @marks_signed_enums: some enum is marked as signed, so one that is not is unsigned
 */
struct swguard_btf {
	const struct swguard_btf *base;
	const void *types;
	const char *strings;
	u32 first_id, nr_types;
	u32 first_string, strings_size;
	u32 *offsets, *by_name;
	u32 name_mask;
	bool marks_signed_enums;
};

/* A word in a longer text. */
struct swguard_name {
	const char *text;
	size_t len;
};

static inline struct swguard_name swguard_name_of(const char *string)
{
	return (struct swguard_name){ string, strlen(string) };
}

static inline bool swguard_name_is(struct swguard_name name, const char *string)
{
	return !strncmp(string, name.text, name.len) && !string[name.len];
}

/* @data is aligned to 4 bytes, and outlives @btf. Returns 0, -ENOMEM or -EBADMSG. */
int swguard_btf_init(struct swguard_btf *btf, const void *data, size_t size,
		     const struct swguard_btf *base);
void swguard_btf_uninit(struct swguard_btf *btf);

/* These take any number. The first returns NULL for void or no record, and the second "". */
const struct btf_type *swguard_btf_type(const struct swguard_btf *btf, u32 id);
const char *swguard_btf_string(const struct swguard_btf *btf, u32 offset);

u32 swguard_btf_find(const struct swguard_btf *btf, struct swguard_name name, unsigned long kinds,
		     u32 after);

#define SWGUARD_BTF_ENUMS	(BIT(BTF_KIND_ENUM) | BIT(SWGUARD_BTF_KIND_ENUM64))

/* For a record of one of those two kinds, and an @i below its count. */
const char *swguard_btf_enumerator_name(const struct swguard_btf *btf, const struct btf_type *type,
					u32 i);
u64 swguard_btf_enumerator_value(const struct btf_type *type, u32 i, bool is_signed);
bool swguard_btf_enum_is_signed(const struct swguard_btf *btf, const struct btf_type *type);

#endif /* _SWGUARD_TYPES_BTF_H */
