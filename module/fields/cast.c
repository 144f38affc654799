// SPDX-License-Identifier: GPL-2.0
/* Giving an operand a type: its declared one, or that of a :TYPE. */

#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/log2.h>

#include "fields/cast.h"
#include "types/spelled.h"

/* The type that shows a value which is read as one number. */
static struct swguard_cast swguard_cast_of_number(const struct swguard_ctype *type)
{
	if (type->is_code)
		return swguard_cast_number(SWGUARD_TYPE_SYMBOL, sizeof(long));
	if (!type->size || type->size > sizeof(u64))
		return SWGUARD_CAST_X64;
	if (type->sort == SWGUARD_CTYPE_INTEGER)
		return swguard_cast_number(type->is_signed ? SWGUARD_TYPE_SIGNED :
							     SWGUARD_TYPE_UNSIGNED, type->size);
	if (type->sort == SWGUARD_CTYPE_STRUCT)
		return swguard_cast_number(SWGUARD_TYPE_HEX, roundup_pow_of_two(type->size));
	return SWGUARD_CAST_X64;
}

static const char *swguard_cast_choose_array(struct swguard_draft *draft,
					     struct swguard_operand *operand,
					     struct swguard_cast *cast)
{
	u32 count = operand->type.count;
	struct swguard_ctype element;

	swguard_ctype_inner(&operand->type, &element);
	*cast = swguard_cast_of_number(&element);
	if (cast->size != element.size || !count || count > SWGUARD_ELEMENTS_MAX)
		return swguard_operand_lack(draft, operand, operand->start,
					    "this array cannot be shown whole: give it [N], or a type such as u8[8]");
	cast->form = SWGUARD_FORM_NUMBERS;
	cast->count = count;
	cast->column.count = count;
	return NULL;
}

/* Say so if an argument or a result would have had a type, but for its callee. */
static void swguard_cast_note_doubt(struct swguard_draft *draft, struct swguard_operand *operand)
{
	const struct swguard_signature *signature = draft->scope.signature;

	if (signature && signature->doubt && operand->type.sort == SWGUARD_CTYPE_UNKNOWN &&
	    IS_ENABLED(CONFIG_DEBUG_INFO_BTF) &&
	    (operand->where == SWGUARD_IN_ARGUMENTS || operand->where == SWGUARD_IN_RESULT))
		swguard_draft_note(draft, operand->start,
				   swguard_cause("its type in %.80s is not known, so this is x64",
						 draft->scope.callee));
}

/*
 * User space passes all six registers to any system call, and a test can mark a call by them. So a
 * :TYPE or an offset reads one that the call does not declare.
 */
static void swguard_cast_note_undeclared(struct swguard_draft *draft,
					 struct swguard_operand *operand, bool is_typed)
{
	const char *why =
		swguard_signature_explain_count(draft->scope.signature, draft->scope.callee);

	if (is_typed || operand->fetch.depth)
		swguard_draft_note(draft, operand->start,
				   swguard_cause("%s, so this is whatever the register held", why));
	else
		swguard_operand_absent(draft, operand, why);
}

const char *swguard_cast_choose(struct swguard_draft *draft, struct swguard_operand *operand,
				struct swguard_cast *cast)
{
	if (operand->is_undeclared)
		swguard_cast_note_undeclared(draft, operand, cast->is_given);
	if (cast->is_given)
		return NULL;
	swguard_cast_note_doubt(draft, operand);
	if (operand->type.sort == SWGUARD_CTYPE_ARRAY && !operand->type.is_text)
		return swguard_cast_choose_array(draft, operand, cast);
	*cast = operand->type.is_text ? SWGUARD_CAST_STRING :
					swguard_cast_of_number(&operand->type);
	return NULL;
}

/* A type no wider than the number takes its low bits. A wider one extends it by its sign. */
static void swguard_cast_narrow(struct swguard_fetch *fetch, const struct swguard_cast *cast)
{
	unsigned int bits = cast->bit_width ?: 8 * cast->size;
	u64 mask = GENMASK_ULL(bits - 1, 0);

	fetch->shift += cast->bit_offset;
	fetch->bits >>= cast->bit_offset;
	if (fetch->bits >= mask || cast->bit_width || cast->is_big_endian) {
		fetch->bits &= mask;
		fetch->sign = cast->column.type == SWGUARD_TYPE_SIGNED ? BIT_ULL(bits - 1) : 0;
	}
	if (cast->is_big_endian && !IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		fetch->swap = hweight64(fetch->bits) / 8;
}

static const char *swguard_cast_read(struct swguard_draft *draft, struct swguard_operand *operand,
				     const struct swguard_cast *cast)
{
	const char *why = swguard_operand_read(draft, operand, cast->size);

	if (operand->where == SWGUARD_NOWHERE)
		return why;
	if (operand->fetch.shift + cast->bit_offset >= 64)
		return swguard_operand_lack(draft, operand, operand->start,
					    "the value does not have these bits");
	swguard_cast_narrow(&operand->fetch, cast);
	return NULL;
}

/*
 * Whether a string or an array is where the operand points, and not where the operand is. Memory
 * without a type is read in place, as in kprobe_events. An integer can be the address of a string.
 */
static bool swguard_cast_is_behind(const struct swguard_operand *operand,
				   const struct swguard_cast *cast)
{
	enum swguard_sort sort = operand->type.sort;

	if (operand->where != SWGUARD_IN_MEMORY)
		return sort != SWGUARD_CTYPE_ARRAY;
	return sort == SWGUARD_CTYPE_POINTER || (sort == SWGUARD_CTYPE_INTEGER && !cast->count &&
						 operand->type.size == sizeof(long));
}

/* Go from the address of a struct file or a struct dentry to its name. */
static const char *swguard_cast_find_name(struct swguard_draft *draft,
					  struct swguard_operand *operand, char vfs)
{
	long name = offsetof(struct dentry, d_name.name);
	const char *why = NULL;

	if (vfs == 'D')
		why = swguard_operand_follow(draft, operand, offsetof(struct file, f_path.dentry),
					     false);
	return why ?: swguard_operand_follow(draft, operand, name, false) ?:
	       swguard_operand_follow(draft, operand, 0, false);
}

static const char *swguard_cast_locate(struct swguard_draft *draft, struct swguard_operand *operand,
				       const struct swguard_cast *cast)
{
	bool in_user = operand->in_user || operand->type.in_user;
	struct swguard_fetch *fetch = &operand->fetch;
	u32 limit = 0;
	const char *why;

	if (operand->type.sort == SWGUARD_CTYPE_ARRAY && operand->type.count > 1 &&
	    operand->type.size <= U16_MAX)
		limit = operand->type.size;
	if (cast->vfs)
		why = swguard_cast_find_name(draft, operand, cast->vfs);
	else if (swguard_cast_is_behind(operand, cast))
		why = swguard_operand_follow(draft, operand, 0, in_user);
	else
		why = swguard_operand_locate(draft, operand);
	if (why || operand->where == SWGUARD_NOWHERE)
		return why;

	fetch->length = cast->count ?: cast->vfs ? 0 : limit;
	if (cast->form == SWGUARD_FORM_STRINGS)
		fetch->in_user |= (u32)(in_user || cast->in_user) << fetch->depth;
	else
		fetch->in_user |= (u32)cast->in_user << (fetch->depth - 1);
	if (cast->form == SWGUARD_FORM_NUMBERS) {
		fetch->width = cast->size;
		fetch->bits = GENMASK_ULL(8 * cast->size - 1, 0);
		swguard_cast_narrow(fetch, cast);
	}
	return NULL;
}

const char *swguard_cast_apply(struct swguard_draft *draft, struct swguard_operand *operand,
			       const struct swguard_cast *cast)
{
	const char *why;

	if (operand->is_safe && (cast->form != SWGUARD_FORM_STRING || cast->in_user || cast->vfs))
		return SWGUARD_ONLY_TEXT;
	if (cast->form <= SWGUARD_FORM_CHAR)
		why = swguard_cast_read(draft, operand, cast);
	else
		why = swguard_cast_locate(draft, operand, cast);
	operand->fetch.form = cast->form;
	operand->fetch.column = cast->column;
	return why;
}
