// SPDX-License-Identifier: GPL-2.0
/*
 * A type that is written as in C, such as "const char *const *". The kernel describes the arguments
 * of system calls so. Most of those need no BTF.
 */

#include <linux/err.h>

#include <linux/overflow.h>

#include "core/word.h"
#include "types/catalog.h"
#include "types/spelled.h"

#define INTEGER(type)	{ #type, sizeof(type), is_signed_type(type) }

static const struct {
	const char *name;
	u8 size;
	bool is_signed;
} integers[] = {
	INTEGER(char), INTEGER(unsigned char), INTEGER(int), INTEGER(unsigned int), INTEGER(long),
	INTEGER(unsigned long), { "unsigned", sizeof(int) }, INTEGER(uint), INTEGER(u32),
	INTEGER(u64), INTEGER(__s32), INTEGER(__u32), INTEGER(__u64), INTEGER(size_t),
	INTEGER(off_t), INTEGER(loff_t), INTEGER(pid_t), INTEGER(uid_t), INTEGER(gid_t),
	INTEGER(umode_t), INTEGER(key_t), INTEGER(mqd_t), INTEGER(timer_t), INTEGER(clockid_t),
};

/**
 * struct swguard_spelling - the parts of a type
 * @name: its words, without qualifiers and any "struct", "union" or "enum"
 * @kinds: the kinds of record that can have that name
 * @is_const: it has "const"
 */
struct swguard_spelling {
	struct swguard_name name;
	unsigned long kinds;
	bool is_const;
};

/* The text has no *. With clang, __user stands in it as an __attribute__ after the name. */
static struct swguard_spelling swguard_spelled_split(const char *text, const char *end)
{
	struct swguard_spelling parts = { .name.text = "", .kinds = BIT(BTF_KIND_TYPEDEF) };
	struct swguard_name word;

	for (; text < end; text += word.len ?: 1) {
		word = (struct swguard_name){ text, swguard_word_length(text) };
		if (swguard_name_is(word, "__attribute__"))
			break;
		if (swguard_name_is(word, "const"))
			parts.is_const = true;
		else if (swguard_name_is(word, "struct") || swguard_name_is(word, "union"))
			parts.kinds = BIT(BTF_KIND_STRUCT) | BIT(BTF_KIND_UNION);
		else if (swguard_name_is(word, "enum"))
			parts.kinds = SWGUARD_BTF_ENUMS;
		else if (word.len && !parts.name.len)
			parts.name = word;
		else if (word.len)
			parts.name.len = text + word.len - parts.name.text;
	}
	return parts;
}

static void swguard_spelled_pointer(struct swguard_name to, struct swguard_ctype *type)
{
	struct swguard_spelling parts = swguard_spelled_split(to.text, to.text + to.len);

	type->sort = SWGUARD_CTYPE_POINTER;
	type->size = sizeof(void *);
	type->spelling = to;
	type->is_text = !memchr(to.text, '*', to.len) && parts.is_const &&
			swguard_name_is(parts.name, "char");
}

int swguard_ctype_spelled(struct swguard_name spelling, struct swguard_ctype *type)
{
	struct swguard_spelling parts;
	const struct swguard_btf *btf;
	size_t i = spelling.len;

	memset(type, 0, sizeof(*type));
	while (i--) {
		if (spelling.text[i] == '*') {
			swguard_spelled_pointer((struct swguard_name){ spelling.text, i }, type);
			return 0;
		}
	}
	parts = swguard_spelled_split(spelling.text, spelling.text + spelling.len);
	if (swguard_name_is(parts.name, "void")) {
		type->sort = SWGUARD_CTYPE_VOID;
		return 0;
	}
	for (i = 0; i < ARRAY_SIZE(integers); i++) {
		if (swguard_name_is(parts.name, integers[i].name)) {
			type->sort = SWGUARD_CTYPE_INTEGER;
			type->size = integers[i].size;
			type->is_signed = integers[i].is_signed;
			return 0;
		}
	}
	btf = swguard_catalog_get(NULL);
	if (!IS_ERR(btf))
		*type = swguard_ctype_named(btf, parts.name, parts.kinds);
	return PTR_ERR_OR_ZERO(btf);
}

int swguard_ctype_inner(const struct swguard_ctype *outer, struct swguard_ctype *inner)
{
	if (outer->spelling.text)
		return swguard_ctype_spelled(outer->spelling, inner);
	*inner = outer->btf ? swguard_ctype_of(outer->btf, outer->id) : (struct swguard_ctype){ };
	return 0;
}
