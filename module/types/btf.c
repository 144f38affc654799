// SPDX-License-Identifier: GPL-2.0
/*
 * Reading BTF. The kernel exports no way to look a type up.
 *
 * Nothing in the file is trusted. swguard_btf_init() checks that each record lies in the file with
 * all its members. Ids and string offsets are checked where they are followed.
 */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "core/suite_exports.h"
#include "types/btf.h"

/* An enumerator of SWGUARD_BTF_KIND_ENUM64: its name, and the low and high half of its value. */
#define ENUM64_WORDS	3

/* What follows a record of each kind: a fixed part, and an element for each of its count. */
static const struct {
	u8 fixed, each;
} trailers[] = {
	[BTF_KIND_INT] = { .fixed = sizeof(u32) },
	[BTF_KIND_ARRAY] = { .fixed = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { .each = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { .each = sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { .fixed = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC] = { .each = sizeof(struct btf_var_secinfo) },
	[SWGUARD_BTF_KIND_DECL_TAG] = { .fixed = sizeof(s32) },
	[SWGUARD_BTF_KIND_ENUM64] = { .each = ENUM64_WORDS * sizeof(u32) },
};

static size_t swguard_btf_record_size(const struct btf_type *type)
{
	return sizeof(*type) + trailers[swguard_btf_kind(type)].fixed +
	       trailers[swguard_btf_kind(type)].each * swguard_btf_vlen(type);
}

static bool swguard_btf_is_enum(const struct btf_type *type)
{
	return BIT(swguard_btf_kind(type)) & SWGUARD_BTF_ENUMS;
}

const struct btf_type *swguard_btf_type(const struct swguard_btf *btf, u32 id)
{
	if (btf->base && id < btf->first_id)
		btf = btf->base;
	id -= btf->first_id;
	return id < btf->nr_types ? btf->types + btf->offsets[id] : NULL;
}

const char *swguard_btf_string(const struct swguard_btf *btf, u32 offset)
{
	if (btf->base && offset < btf->first_string)
		btf = btf->base;
	offset -= btf->first_string;
	return offset < btf->strings_size ? btf->strings + offset : "";
}

static const u32 *swguard_btf_enumerator(const struct btf_type *type, u32 i)
{
	return (const void *)(type + 1) + i * trailers[swguard_btf_kind(type)].each;
}

const char *swguard_btf_enumerator_name(const struct swguard_btf *btf, const struct btf_type *type,
					u32 i)
{
	return swguard_btf_string(btf, swguard_btf_enumerator(type, i)[0]);
}

u64 swguard_btf_enumerator_value(const struct btf_type *type, u32 i, bool is_signed)
{
	const u32 *words = swguard_btf_enumerator(type, i);

	if (swguard_btf_kind(type) == SWGUARD_BTF_KIND_ENUM64)
		return (u64)words[2] << 32 | words[1];
	return is_signed ? (u64)(s32)words[1] : words[1];
}

/* Before Linux 6.0, BTF has no mark for that, and a value with its top bit set has to tell. */
bool swguard_btf_enum_is_signed(const struct swguard_btf *btf, const struct btf_type *type)
{
	u32 i;

	if (btf->marks_signed_enums)
		return BTF_INFO_KFLAG(type->info);
	for (i = 0; i < swguard_btf_vlen(type); i++)
		if ((s64)swguard_btf_enumerator_value(type, i, true) < 0)
			return true;
	return false;
}

static u32 swguard_btf_hash(struct swguard_name name)
{
	return full_name_hash(NULL, name.text, name.len);
}

static bool swguard_btf_declares(const struct swguard_btf *btf, const struct btf_type *type,
				 struct swguard_name name)
{
	u32 i;

	for (i = 0; swguard_btf_is_enum(type) && i < swguard_btf_vlen(type); i++)
		if (swguard_name_is(name, swguard_btf_enumerator_name(btf, type, i)))
			return true;
	return swguard_name_is(name, swguard_btf_string(btf, type->name_off));
}

/*
 * Returns the lowest id above @after whose kind is in the mask @kinds, and that has the name, or is
 * an enum with such an enumerator. Returns 0 if there is none. The base is not searched.
 */
u32 swguard_btf_find(const struct swguard_btf *btf, struct swguard_name name, unsigned long kinds,
		     u32 after)
{
	u32 at = swguard_btf_hash(name), found = 0, id;

	while ((id = btf->by_name[at++ & btf->name_mask])) {
		const struct btf_type *type = swguard_btf_type(btf, id);

		if (id > after && (!found || id < found) && BIT(swguard_btf_kind(type)) & kinds &&
		    swguard_btf_declares(btf, type, name))
			found = id;
	}
	return found;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_btf_find);

static void swguard_btf_index_name(struct swguard_btf *btf, const char *name, u32 id)
{
	u32 at;

	if (!*name)
		return;
	at = swguard_btf_hash(swguard_name_of(name));
	while (btf->by_name[at & btf->name_mask])
		at++;
	btf->by_name[at & btf->name_mask] = id;
}

static void swguard_btf_index(struct swguard_btf *btf)
{
	u32 at = 0, n, i;

	for (n = 0; n < btf->nr_types; n++) {
		const struct btf_type *type = btf->types + at;
		u32 id = btf->first_id + n;

		btf->offsets[n] = at;
		at += swguard_btf_record_size(type);
		if (type->name_off)
			swguard_btf_index_name(btf, swguard_btf_string(btf, type->name_off), id);
		for (i = 0; swguard_btf_is_enum(type) && i < swguard_btf_vlen(type); i++)
			swguard_btf_index_name(btf, swguard_btf_enumerator_name(btf, type, i), id);
		if (n % 4096 == 4095)
			cond_resched();
	}
}

/* Check and count the records. Returns at least the number of their names, or -EBADMSG. */
static long swguard_btf_count(struct swguard_btf *btf, size_t left)
{
	const struct btf_type *type = btf->types;
	long nr_names = 0;
	size_t size;

	for (; left; left -= size, type = (const void *)type + size) {
		if (left < sizeof(*type) || swguard_btf_kind(type) >= ARRAY_SIZE(trailers))
			return -EBADMSG;
		size = swguard_btf_record_size(type);
		if (size > left)
			return -EBADMSG;
		btf->nr_types++;
		nr_names += !!type->name_off;
		if (swguard_btf_is_enum(type)) {
			nr_names += swguard_btf_vlen(type);
			btf->marks_signed_enums |= BTF_INFO_KFLAG(type->info);
		}
	}
	return nr_names;
}

static bool swguard_btf_header_is_sound(const struct btf_header *header, size_t size)
{
	const size_t least = offsetofend(struct btf_header, str_len);

	if (size < least || size > INT_MAX || header->magic != BTF_MAGIC ||
	    header->version != BTF_VERSION || header->hdr_len < least)
		return false;
	return IS_ALIGNED(header->hdr_len | header->type_off, sizeof(u32)) &&
	       (u64)header->hdr_len + header->type_off + header->type_len <= size &&
	       (u64)header->hdr_len + header->str_off + header->str_len <= size;
}

int swguard_btf_init(struct swguard_btf *btf, const void *data, size_t size,
		     const struct swguard_btf *base)
{
	const struct btf_header *header = data;
	long nr_names;

	memset(btf, 0, sizeof(*btf));
	if (!swguard_btf_header_is_sound(header, size))
		return -EBADMSG;
	btf->base = base;
	btf->types = data + header->hdr_len + header->type_off;
	btf->strings = data + header->hdr_len + header->str_off;
	btf->strings_size = header->str_len;
	btf->first_id = base ? base->first_id + base->nr_types : 1;
	btf->first_string = base ? base->strings_size : 0;
	btf->marks_signed_enums = base && base->marks_signed_enums;
	nr_names = swguard_btf_count(btf, header->type_len);
	if (nr_names < 0 || (btf->strings_size && btf->strings[btf->strings_size - 1]))
		return -EBADMSG;

	/* The table stays at least a third empty, which ends every search. */
	btf->name_mask = roundup_pow_of_two(nr_names + nr_names / 2 + 1) - 1;
	btf->offsets = kvcalloc(btf->nr_types + btf->name_mask + 1, sizeof(u32), GFP_KERNEL);
	if (!btf->offsets)
		return -ENOMEM;
	btf->by_name = btf->offsets + btf->nr_types;
	swguard_btf_index(btf);
	return 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_btf_init);

void swguard_btf_uninit(struct swguard_btf *btf)
{
	kvfree(btf->offsets);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_btf_uninit);
