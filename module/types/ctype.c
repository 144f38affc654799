// SPDX-License-Identifier: GPL-2.0
/* Following the records of BTF. They can form a cycle, so each walk has a bound. */

#include <linux/log2.h>
#include <linux/sched.h>

#include "core/suite_exports.h"
#include "types/ctype.h"

/* The most typedefs, qualifiers or dimensions in a row, and anonymous structs in each other. */
#define CHAIN_MAX	32
#define NESTING_MAX	16

/* The most members that one search looks at. The largest struct of the kernel has about 1,000. */
#define MEMBERS_MAX	65536

/* What stands between a name and its type. */
struct swguard_qualifiers {
	bool is_const, is_user, has_typedef;
};

/* Returns the first record from *id on that is no typedef or qualifier, and sets *id to it. */
static const struct btf_type *swguard_ctype_skip(const struct swguard_btf *btf, u32 *id,
						 struct swguard_qualifiers *found)
{
	const struct btf_type *type;
	int n;

	memset(found, 0, sizeof(*found));
	for (n = 0; n < CHAIN_MAX && (type = swguard_btf_type(btf, *id)); n++, *id = type->type) {
		switch (swguard_btf_kind(type)) {
		case BTF_KIND_CONST:
			found->is_const = true;
			break;
		case BTF_KIND_TYPEDEF:
			found->has_typedef = true;
			break;
		case SWGUARD_BTF_KIND_TYPE_TAG:
			found->is_user |= !strcmp(swguard_btf_string(btf, type->name_off), "user");
			break;
		case BTF_KIND_VOLATILE:
		case BTF_KIND_RESTRICT:
			break;
		default:
			return type;
		}
	}
	return NULL;
}

/* Whether a record is the integer of this name itself. u8 is data, and unsigned char is text. */
static bool swguard_ctype_is_plain(const struct swguard_btf *btf, const struct btf_type *type,
				   const struct swguard_qualifiers *qualifiers, const char *name)
{
	return type && !qualifiers->has_typedef && swguard_btf_kind(type) == BTF_KIND_INT &&
	       !strcmp(swguard_btf_string(btf, type->name_off), name);
}

static void swguard_ctype_set_pointer(struct swguard_ctype *result, u32 id)
{
	const struct swguard_btf *btf = result->btf;
	struct swguard_qualifiers qualifiers;
	const struct btf_type *to;

	result->sort = SWGUARD_CTYPE_POINTER;
	result->size = sizeof(void *);
	result->id = id;
	to = swguard_ctype_skip(btf, &id, &qualifiers);
	result->is_code = to && swguard_btf_kind(to) == BTF_KIND_FUNC_PROTO;
	result->in_user = qualifiers.is_user;
	result->is_text = qualifiers.is_const &&
			  (swguard_ctype_is_plain(btf, to, &qualifiers, "char") ||
			   swguard_ctype_is_plain(btf, to, &qualifiers, "unsigned char"));
}

/* Returns 0 if the size is not known, or does not fit in 32 bits. */
static u32 swguard_ctype_size(const struct swguard_btf *btf, u32 id)
{
	struct swguard_qualifiers ignored;
	const struct btf_array *array;
	const struct btf_type *type;
	u64 size = 1;
	int n;

	for (n = 0; n < CHAIN_MAX && size <= U32_MAX; n++) {
		type = swguard_ctype_skip(btf, &id, &ignored);
		switch (type ? swguard_btf_kind(type) : BTF_KIND_UNKN) {
		case BTF_KIND_ARRAY:
			array = (const void *)(type + 1);
			size *= array->nelems;
			id = array->type;
			continue;
		case BTF_KIND_PTR:
			size *= sizeof(void *);
			break;
		case BTF_KIND_INT:
		case BTF_KIND_ENUM:
		case BTF_KIND_STRUCT:
		case BTF_KIND_UNION:
		case SWGUARD_BTF_KIND_ENUM64:
		case SWGUARD_BTF_KIND_FLOAT:
			size *= type->size;
			break;
		default:
			return 0;
		}
		return size <= U32_MAX ? size : 0;
	}
	return 0;
}

static void swguard_ctype_set_array(struct swguard_ctype *result, const struct btf_array *array)
{
	struct swguard_qualifiers qualifiers;
	const struct btf_type *of;
	u32 id = array->type;

	result->sort = SWGUARD_CTYPE_ARRAY;
	result->count = array->nelems;
	result->id = id;
	of = swguard_ctype_skip(result->btf, &id, &qualifiers);
	result->is_text = swguard_ctype_is_plain(result->btf, of, &qualifiers, "char");
}

/* Returns the only record with this name and one of these kinds, in a module or else in vmlinux. */
static u32 swguard_ctype_find_only(const struct swguard_btf *btf, struct swguard_name name,
				   unsigned long kinds)
{
	u32 id;

	for (; btf; btf = btf->base) {
		id = swguard_btf_find(btf, name, kinds, 0);
		if (id)
			return swguard_btf_find(btf, name, kinds, id) ? 0 : id;
	}
	return 0;
}

/* A file that only declares a struct refers to that declaration, even if another defines it. */
static void swguard_ctype_set_declared(struct swguard_ctype *result, const struct btf_type *type)
{
	unsigned long kind = BIT(BTF_INFO_KFLAG(type->info) ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	result->id = swguard_ctype_find_only(result->btf, swguard_name_of(result->tag), kind);
	result->sort = result->id ? SWGUARD_CTYPE_STRUCT : SWGUARD_CTYPE_OPAQUE;
	result->size = swguard_ctype_size(result->btf, result->id);
}

struct swguard_ctype swguard_ctype_of(const struct swguard_btf *btf, u32 id)
{
	struct swguard_ctype result = { .btf = btf, .size = swguard_ctype_size(btf, id) };
	struct swguard_qualifiers ignored;
	const struct btf_type *type = swguard_ctype_skip(btf, &id, &ignored);

	result.id = id;
	result.tag = type ? swguard_btf_string(btf, type->name_off) : "";
	switch (type ? swguard_btf_kind(type) : BTF_KIND_UNKN) {
	case BTF_KIND_UNKN:
		result.sort = id ? SWGUARD_CTYPE_UNKNOWN : SWGUARD_CTYPE_VOID;
		break;
	case BTF_KIND_INT:
		result.sort = SWGUARD_CTYPE_INTEGER;
		/* Before 1.24, pahole does not mark signed char as signed. */
		result.is_signed = BTF_INT_ENCODING(*(const u32 *)(type + 1)) & BTF_INT_SIGNED ||
				   !strcmp(result.tag, "signed char");
		break;
	case BTF_KIND_ENUM:
	case SWGUARD_BTF_KIND_ENUM64:
		result.sort = SWGUARD_CTYPE_INTEGER;
		result.is_signed = swguard_btf_enum_is_signed(btf, type);
		break;
	case BTF_KIND_PTR:
		swguard_ctype_set_pointer(&result, type->type);
		break;
	case BTF_KIND_ARRAY:
		swguard_ctype_set_array(&result, (const void *)(type + 1));
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		result.sort = SWGUARD_CTYPE_STRUCT;
		break;
	case BTF_KIND_FWD:
		swguard_ctype_set_declared(&result, type);
		break;
	case BTF_KIND_FUNC_PROTO:
		result.sort = SWGUARD_CTYPE_FUNCTION;
		break;
	}
	if (result.sort == SWGUARD_CTYPE_INTEGER && !is_power_of_2(result.size))
		result.sort = SWGUARD_CTYPE_UNKNOWN;
	return result;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_ctype_of);

struct swguard_ctype swguard_ctype_named(const struct swguard_btf *btf, struct swguard_name name,
					 unsigned long kinds)
{
	u32 id = swguard_ctype_find_only(btf, name, kinds);

	return id ? swguard_ctype_of(btf, id) : (struct swguard_ctype){ };
}

/* A struct without its flag keeps the width of a bit-field in the record of the member's int. */
static void swguard_ctype_place_member(const struct swguard_btf *btf, const struct btf_type *parent,
				       const struct btf_member *raw, struct swguard_member *member)
{
	struct swguard_qualifiers ignored;
	u32 id = raw->type, encoding;
	const struct btf_type *type = swguard_ctype_skip(btf, &id, &ignored);

	member->bit = raw->offset;
	member->width = 0;
	if (BTF_INFO_KFLAG(parent->info)) {
		member->bit = BTF_MEMBER_BIT_OFFSET(raw->offset);
		member->width = BTF_MEMBER_BITFIELD_SIZE(raw->offset);
	} else if (type && swguard_btf_kind(type) == BTF_KIND_INT) {
		encoding = *(const u32 *)(type + 1);
		member->bit += BTF_INT_OFFSET(encoding);
		if (BTF_INT_BITS(encoding) != 8ULL * type->size)
			member->width = BTF_INT_BITS(encoding);
	}
	member->type = swguard_ctype_of(btf, raw->type);
}

/* The search goes into anonymous members. It keeps its own stack, to spare the kernel's. */
bool swguard_ctype_member(const struct swguard_ctype *parent, struct swguard_name name,
			  struct swguard_member *member, struct swguard_nearest *nearest)
{
	struct {
		const struct btf_type *type;
		u64 bit;
		u32 next;
	} open[NESTING_MAX] = { { swguard_btf_type(parent->btf, parent->id) } }, *top = open;
	unsigned int left = MEMBERS_MAX;

	while (left--) {
		const struct btf_member *raw =
			(const struct btf_member *)(top->type + 1) + top->next;
		const char *own;

		if (top->next++ == swguard_btf_vlen(top->type)) {
			if (top-- == open)
				break;
			continue;
		}
		own = swguard_btf_string(parent->btf, raw->name_off);
		if (*own && !swguard_name_is(name, own)) {
			swguard_nearest_offer(nearest, own);
			continue;
		}
		swguard_ctype_place_member(parent->btf, top->type, raw, member);
		member->bit += top->bit;
		if (*own)
			return true;
		if (member->type.sort != SWGUARD_CTYPE_STRUCT || top == open + NESTING_MAX - 1)
			continue;
		top++;
		top->type = swguard_btf_type(parent->btf, member->type.id);
		top->bit = member->bit;
		top->next = 0;
	}
	return false;
}

bool swguard_ctype_is_misaligned(const struct swguard_ctype *type)
{
	const struct btf_type *parent = swguard_btf_type(type->btf, type->id);
	const struct btf_member *raw = (const void *)(parent + 1);
	struct swguard_member member;
	u32 i;

	for (i = 0; i < swguard_btf_vlen(parent); i++) {
		swguard_ctype_place_member(type->btf, parent, raw + i, &member);
		if (!member.width && !IS_ALIGNED(member.bit, 8ULL * member.type.size) &&
		    (member.type.sort == SWGUARD_CTYPE_INTEGER ||
		     member.type.sort == SWGUARD_CTYPE_POINTER))
			return true;
	}
	return false;
}

static void swguard_ctype_offer_enumerators(const struct swguard_btf *btf,
					    struct swguard_nearest *nearest)
{
	const struct btf_type *type;
	u32 id, i;

	for (id = 1; (type = swguard_btf_type(btf, id)); id++) {
		if (!(BIT(swguard_btf_kind(type)) & SWGUARD_BTF_ENUMS))
			continue;
		for (i = 0; i < swguard_btf_vlen(type); i++)
			swguard_nearest_offer(nearest, swguard_btf_enumerator_name(btf, type, i));
		cond_resched();
	}
}

/* Search a module's enums, or those of vmlinux, but not both. */
static int swguard_ctype_own_enumerator(const struct swguard_btf *btf, struct swguard_name name,
					u64 *value, bool *negative)
{
	int err = -ENOENT;
	u32 id = 0, i;

	while ((id = swguard_btf_find(btf, name, SWGUARD_BTF_ENUMS, id))) {
		const struct btf_type *type = swguard_btf_type(btf, id);
		bool is_signed = swguard_btf_enum_is_signed(btf, type);

		for (i = 0; i < swguard_btf_vlen(type); i++) {
			if (!swguard_name_is(name, swguard_btf_enumerator_name(btf, type, i)))
				continue;
			if (!err && *value != swguard_btf_enumerator_value(type, i, is_signed))
				return -ENOTUNIQ;
			*value = swguard_btf_enumerator_value(type, i, is_signed);
			*negative = is_signed && (s64)*value < 0;
			err = 0;
		}
	}
	return err;
}

int swguard_ctype_enumerator(const struct swguard_btf *btf, struct swguard_name name, u64 *value,
			     bool *negative, struct swguard_nearest *nearest)
{
	int err = swguard_ctype_own_enumerator(btf, name, value, negative);

	if (err == -ENOENT && btf->base)
		err = swguard_ctype_own_enumerator(btf->base, name, value, negative);
	if (err == -ENOENT && nearest)
		swguard_ctype_offer_enumerators(btf, nearest);
	return err;
}
