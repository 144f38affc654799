// SPDX-License-Identifier: GPL-2.0

#include <linux/log2.h>

#include "sample_btf.h"

#define STRINGS	"\0int\0char\0long\0colour\0RED\0BLUE\0a\0b\0node\0next\0name\0comm\0low\0high\0" \
		"counts\0pair\0other\0call\0x\0y\0count\0node_t\0sample\0wide\0HUGE\0user"

static u32 name(const char *wanted)
{
	const char *all = STRINGS, *at = all;

	while (strcmp(at, wanted))
		at += strlen(at) + 1;
	return at - all;
}

#define RECORD(text, kind, vlen, size_or_type)	name(text), (kind) << 24 | (vlen), size_or_type
#define FLAGGED(kind)				((kind) | 0x80U)
#define INT(text, size, sign)	RECORD(text, BTF_KIND_INT, 0, size), (sign) << 24 | 8 * (size)
#define ARRAY(type, count)		RECORD("", BTF_KIND_ARRAY, 0, 0), type, 1, count
#define POINTER(type)			RECORD("", BTF_KIND_PTR, 0, type)
#define MEMBER(text, type, byte)	name(text), type, 8 * (byte)
#define BITS_AT(text, bit, width)	name(text), 1, (width) << 24 | (bit)

void sample_file_init(struct sample_file *file)
{
	const u32 types[] = {
		/* 1 */ INT("int", 4, BTF_INT_SIGNED),
		/* 2 */ INT("char", 1, 0),
		/* 3 */ RECORD("", BTF_KIND_CONST, 0, 2),
		/* 4 */ POINTER(3),
		/* 5 */ RECORD("user", SWGUARD_BTF_KIND_TYPE_TAG, 0, 2),
		/* 6 */ INT("long", 8, BTF_INT_SIGNED),
		/* 7 */ ARRAY(2, 16),
		/* 8 */ RECORD("colour", FLAGGED(BTF_KIND_ENUM), 2, 4),
			name("RED"), 1, name("BLUE"), -2,
		/* 9 */ RECORD("", BTF_KIND_UNION, 2, 8), MEMBER("a", 1, 0), MEMBER("b", 6, 0),
		/* 10 */ RECORD("node", FLAGGED(BTF_KIND_STRUCT), 11, 96), MEMBER("next", 11, 0),
			MEMBER("name", 4, 8), MEMBER("comm", 7, 16), BITS_AT("low", 256, 3),
			BITS_AT("high", 259, 5), MEMBER("colour", 8, 36), MEMBER("", 9, 40),
			MEMBER("counts", 12, 48), MEMBER("pair", 13, 64), MEMBER("other", 15, 80),
			MEMBER("call", 17, 88),
		/* 11 */ POINTER(18),
		/* 12 */ ARRAY(1, 4),
		/* 13 */ RECORD("pair", BTF_KIND_STRUCT, 2, 16),
			MEMBER("x", 6, 0), MEMBER("y", 1, 8),
		/* 14 */ RECORD("pair", BTF_KIND_FWD, 0, 0),
		/* 15 */ POINTER(14),
		/* 16 */ RECORD("", BTF_KIND_FUNC_PROTO, 4, 1), name("node"), 11, name("pair"), 13,
			name("count"), 1, name("name"), 4,
		/* 17 */ POINTER(SAMPLE_PROTO),
		/* 18 */ RECORD("node_t", BTF_KIND_TYPEDEF, 0, 10),
		/* 19 */ RECORD("sample", BTF_KIND_FUNC, 0, SAMPLE_PROTO),
		/* 20 */ RECORD("wide", SWGUARD_BTF_KIND_ENUM64, 1, 8), name("HUGE"), 0, 1 << 8,
		/* 21 */ RECORD("user", SWGUARD_BTF_KIND_DECL_TAG, 0, 19), -1,
	};
	const struct btf_header header = {
		BTF_MAGIC, BTF_VERSION, .hdr_len = sizeof(header), .type_len = sizeof(types),
		.str_off = sizeof(types), .str_len = sizeof(STRINGS)
	};
	void *to = file->words;

	BUILD_BUG_ON(sizeof(header) + sizeof(types) + sizeof(STRINGS) > sizeof(file->words));
	memcpy(to, &header, sizeof(header));
	memcpy(to + sizeof(header), types, sizeof(types));
	memcpy(to + sizeof(header) + sizeof(types), STRINGS, sizeof(STRINGS));
	file->size = sizeof(header) + sizeof(types) + sizeof(STRINGS);
}

/* The only symbol is named "f". */
static int find_function(const char *name, unsigned long *start, unsigned long *size)
{
	*start = 0x1000;
	*size = 0x100;
	return name && strcmp(name, "f") ? -ENOENT : 0;
}

static int find_data(const char *name, unsigned long *addr)
{
	unsigned long size;

	return find_function(name, addr, &size);
}

struct swguard_fields *sample_compile(const struct swguard_kind *kind,
				      const struct swguard_target *target,
				      const struct swguard_signature *signature, const char **wrong,
				      const char **cause)
{
	static const struct swguard_lookups lookups = { find_data, find_function };
	const struct swguard_scope scope = {
		kind, target, signature ? &lookups : NULL, signature, "sample",
		signature ? "node pair count name " : NULL
	};
	struct swguard_draft *draft = swguard_fields_parse(&scope, wrong, cause);

	return IS_ERR(draft) ? ERR_CAST(draft) : swguard_draft_finish(draft) ?: ERR_PTR(-ENOMEM);
}

static unsigned int count_fetches(const struct swguard_fields *fields)
{
	return (fields->comparisons - sizeof(*fields)) / sizeof(*fields->fetches);
}

static bool fetch_is_safe(const struct swguard_fields *fields, const struct swguard_fetch *fetch)
{
	bool reads_number = fetch->form <= SWGUARD_FORM_CHAR || fetch->form == SWGUARD_FORM_NUMBERS;

	if (fetch->base == SWGUARD_BASE_NONE)
		return true;
	if (fetch->depth > SWGUARD_STEPS_MAX || fetch->shift >= 64 || fetch->swap > sizeof(u64))
		return false;
	if (fetch->form == SWGUARD_FORM_BYTES &&
	    fields->nr_fields + fetch->length >= count_fetches(fields))
		return false;
	if (fetch->form == SWGUARD_FORM_NUMBERS && fetch->length != fetch->column.count)
		return false;
	if (fetch->base == SWGUARD_BASE_CONTEXT &&
	    fetch->index >= max(sizeof(struct pt_regs), 128UL))
		return false;
	if (!fetch->depth)
		return fetch->form <= SWGUARD_FORM_CHAR;
	return !reads_number || (is_power_of_2(fetch->width) && fetch->width <= sizeof(u64));
}

/* Each exit has to lead forwards, or end the filter. */
static bool comparison_is_safe(const struct swguard_fields *fields, unsigned int n)
{
	const struct swguard_comparison *comparison = swguard_fields_filter(fields) + n;
	unsigned int side, to;

	for (side = 0; side < 2; side++) {
		to = comparison->exits[side];
		if (to != SWGUARD_EXIT_PASS && to != SWGUARD_EXIT_REJECT &&
		    (to <= n || to >= fields->nr_comparisons))
			return false;
		if (comparison->fetches[side] >= count_fetches(fields) &&
		    (!side || comparison->fetches[side] != SWGUARD_NO_FETCH))
			return false;
	}
	return true;
}

bool sample_fields_are_safe(const struct swguard_fields *fields)
{
	unsigned int i;

	for (i = 0; i < count_fetches(fields); i++)
		if (!fetch_is_safe(fields, &fields->fetches[i]))
			return false;
	for (i = 0; i < fields->nr_comparisons; i++)
		if (!comparison_is_safe(fields, i))
			return false;
	return true;
}
