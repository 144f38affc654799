// SPDX-License-Identifier: GPL-2.0
/* Turning pointers, members and elements into the steps of a fetch. Nothing here reads the text. */

#include <linux/log2.h>

#include "arch/registers.h"
#include "fields/operand.h"
#include "types/catalog.h"
#include "types/spelled.h"

#define TOO_FAR		"the offset is not a number of at most 32 bits"

static void swguard_operand_lose(struct swguard_operand *operand)
{
	memset(&operand->fetch, 0, sizeof(operand->fetch));
	memset(&operand->type, 0, sizeof(operand->type));
	operand->where = SWGUARD_NOWHERE;
	operand->is_undeclared = false;
}

const char *swguard_operand_lack(struct swguard_draft *draft, struct swguard_operand *operand,
				 const char *at, const char *why)
{
	swguard_operand_lose(operand);
	return swguard_draft_lack(draft, operand->start, at, why);
}

void swguard_operand_absent(struct swguard_draft *draft, struct swguard_operand *operand,
			    const char *why)
{
	swguard_operand_lose(operand);
	swguard_draft_note(draft, operand->start, swguard_cause("%s, so this reads (fault)", why));
}

void swguard_operand_guess(struct swguard_draft *draft, struct swguard_operand *operand, u8 uses)
{
	swguard_operand_lose(operand);
	draft->head.uses |= uses | SWGUARD_USES_GUESSES;
}

/* Work out now whatever a hit would otherwise have to. */
static const char *swguard_operand_take_word(struct swguard_draft *draft,
					     struct swguard_operand *operand, u64 word)
{
	const struct swguard_kind *kind = draft->scope.kind;
	unsigned int most = max(kind->nr_args, kind->nr_declared_args);
	int offset = -EINVAL;

	if (word >= most) {
		if (operand->is_named && !draft->outer)
			return swguard_operand_lack(draft, operand, operand->start,
						    kind->why_no_more_args);
		swguard_operand_absent(draft, operand, kind->why_no_more_args);
		return NULL;
	}
	draft->needs.nr_args = max_t(u8, draft->needs.nr_args, word + 1);
	draft->needs.entry = true;
	/* syscall:* sees the calls of other ABIs too, whose arguments are in other registers. */
	if (kind->argument_offset &&
	    (kind->argument_base != SWGUARD_BASE_CALL_ARG || draft->scope.target->number >= 0))
		offset = kind->argument_offset(word);
	operand->fetch.base = offset >= 0 ? SWGUARD_BASE_CONTEXT : kind->argument_base;
	operand->fetch.index = offset >= 0 ? offset : word;
	return NULL;
}

/* Make the word that has the start of the operand the fetch's base. */
static const char *swguard_operand_take_register(struct swguard_draft *draft,
						 struct swguard_operand *operand, unsigned int bits)
{
	u64 word = operand->bit / BITS_PER_LONG;
	enum swguard_where where = operand->where;
	int second = swguard_register_offset(SWGUARD_SECOND_RESULT);

	operand->where = SWGUARD_IN_BASE;
	operand->bit %= BITS_PER_LONG;
	if (where == SWGUARD_IN_BASE)
		return NULL;
	if ((operand->bit && operand->bit + bits > BITS_PER_LONG) ||
	    (where == SWGUARD_IN_RESULT && word && (word > 1 || second < 0)))
		return swguard_operand_lack(draft, operand, operand->start,
					    "this is not passed in one register");
	if (where == SWGUARD_IN_ARGUMENTS)
		return swguard_operand_take_word(draft, operand, word);
	operand->fetch.base = word ? SWGUARD_BASE_CONTEXT : draft->scope.kind->retval_base;
	operand->fetch.index = word ? second : 0;
	return NULL;
}

static const char *swguard_operand_move(struct swguard_draft *draft,
					struct swguard_operand *operand, s64 bytes)
{
	s32 *offset = &operand->fetch.offsets[operand->fetch.depth - 1];

	if (*offset + bytes != (s32)(*offset + bytes))
		return swguard_operand_lack(draft, operand, operand->start, TOO_FAR);
	*offset += bytes;
	return NULL;
}

/* The operand is in memory, or nowhere. */
const char *swguard_operand_locate(struct swguard_draft *draft, struct swguard_operand *operand)
{
	u64 bit = operand->bit;

	if (operand->where == SWGUARD_NOWHERE)
		return NULL;
	if (operand->where != SWGUARD_IN_MEMORY || operand->width)
		return swguard_operand_lack(draft, operand, operand->start,
					    "this is in a register or a bit-field, and has no address");
	operand->bit = 0;
	return swguard_operand_move(draft, operand, bit / 8);
}

/* Read the unit of a bit-field's type that holds it; in a packed struct, from its first byte. */
static const char *swguard_operand_read_memory(struct swguard_draft *draft,
					       struct swguard_operand *operand, unsigned int bits)
{
	unsigned int unit = operand->width ? clamp_t(u32, operand->type.size, 1, sizeof(u64)) : 1;
	unsigned int shift = operand->bit & (8 * unit - 1), width;
	u64 first;

	if (shift + bits > 8 * unit) {
		shift %= 8;
		unit = 1;
	}
	if (shift + bits > 64)
		return swguard_operand_lack(draft, operand, operand->start,
					    "the bit-field lies in more than 8 bytes");
	width = roundup_pow_of_two(max(unit, DIV_ROUND_UP(shift + bits, 8)));
	first = (operand->bit - shift) / 8;
	operand->fetch.width = width;
	operand->bit = IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? 8 * width - shift - bits : shift;
	return swguard_operand_move(draft, operand, first);
}

/* What has no declared size, or is larger than a number, is taken to have @size bytes. */
const char *swguard_operand_read(struct swguard_draft *draft, struct swguard_operand *operand,
				 unsigned int size)
{
	const struct swguard_ctype *type = &operand->type;
	bool has_size = type->sort != SWGUARD_CTYPE_UNKNOWN && type->sort != SWGUARD_CTYPE_ARRAY &&
			type->size <= sizeof(u64);
	unsigned int bits = operand->width ?: 8 * (has_size ? type->size : size);
	const char *why;

	if (!bits)
		swguard_operand_absent(draft, operand, "this has no size");
	if (operand->where == SWGUARD_NOWHERE)
		return NULL;
	if (operand->where == SWGUARD_IN_MEMORY)
		why = swguard_operand_read_memory(draft, operand, bits);
	else
		why = swguard_operand_take_register(draft, operand, bits);
	if (operand->where == SWGUARD_NOWHERE)
		return why;
	bits = min(bits, 64U);
	operand->fetch.shift = operand->bit;
	operand->fetch.bits = GENMASK_ULL(bits - 1, 0);
	operand->fetch.sign = type->is_signed ? BIT_ULL(bits - 1) : 0;
	return NULL;
}

/* An array stands for its address. Any other value is read as a pointer, whatever its type. */
const char *swguard_operand_follow(struct swguard_draft *draft, struct swguard_operand *operand,
				   s64 offset, bool in_user)
{
	struct swguard_fetch *fetch = &operand->fetch;
	bool is_array = operand->type.sort == SWGUARD_CTYPE_ARRAY;
	const char *why;

	if (operand->is_count)
		return "this is a number, and not an address";
	if (offset != (s32)offset)
		return TOO_FAR;
	if (operand->where == SWGUARD_NOWHERE)
		return NULL;
	if (operand->is_named && !is_array && operand->type.sort != SWGUARD_CTYPE_UNKNOWN &&
	    (operand->width || operand->type.size < sizeof(long)))
		return swguard_operand_lack(draft, operand, operand->start,
					    "this is too narrow to be an address");
	if (is_array || operand->where == SWGUARD_IN_MEMORY)
		why = swguard_operand_locate(draft, operand);
	else
		why = swguard_operand_take_register(draft, operand, BITS_PER_LONG);
	if (operand->where == SWGUARD_NOWHERE)
		return why;
	if (!is_array && fetch->depth++ == SWGUARD_STEPS_MAX)
		return swguard_draft_fail(draft, -E2BIG, NULL, "a fetch has at most 16 steps");
	fetch->in_user |= (u32)in_user << (fetch->depth - 1);
	memset(&operand->type, 0, sizeof(operand->type));
	operand->where = SWGUARD_IN_MEMORY;
	return swguard_operand_move(draft, operand, offset);
}

/* Say why an operand is not of the sort that is needed. */
static const char *swguard_operand_wrong_sort(struct swguard_draft *draft,
					      struct swguard_operand *operand, const char *at,
					      const char *why)
{
	const struct swguard_signature *signature = draft->scope.signature;

	if (operand->type.sort == SWGUARD_CTYPE_OPAQUE)
		why = swguard_cause("BTF has no one definition of struct %.64s", operand->type.tag);
	else if (operand->type.sort == SWGUARD_CTYPE_VOID)
		why = "the pointer is to void: use +OFF()";
	else if (operand->type.sort != SWGUARD_CTYPE_UNKNOWN)
		return swguard_operand_lack(draft, operand, at, why);
	else if (signature && signature->doubt && operand->where != SWGUARD_IN_MEMORY &&
		 operand->where != SWGUARD_IN_BASE)
		why = swguard_signature_explain(signature, draft->scope.callee);
	else
		why = "what comes before this has no known type: use +OFF()";
	return swguard_operand_lack(draft, operand, at, why);
}

static const char *swguard_operand_inner(struct swguard_draft *draft,
					 struct swguard_operand *operand, const char *at,
					 struct swguard_ctype *inner)
{
	int err;

	if (!draft->scope.lookups) {
		swguard_operand_guess(draft, operand, SWGUARD_USES_TYPES);
		return NULL;
	}
	draft->head.uses |= SWGUARD_USES_TYPES;
	err = swguard_ctype_inner(&operand->type, inner);
	if (swguard_catalog_is_passing(err))
		return swguard_draft_fail(draft, err, at, swguard_catalog_explain(NULL, err));
	return err ? swguard_operand_lack(draft, operand, at, swguard_catalog_explain(NULL, err)) :
		     NULL;
}

/* Go to element @index of an array, or of those that a pointer points at. */
static const char *swguard_operand_enter(struct swguard_draft *draft,
					 struct swguard_operand *operand, s64 index, const char *at)
{
	bool is_array = operand->type.sort == SWGUARD_CTYPE_ARRAY;
	bool in_user = !is_array && (operand->in_user || operand->type.in_user);
	struct swguard_ctype inner;
	const char *why = swguard_operand_inner(draft, operand, at, &inner);

	if (why || operand->where == SWGUARD_NOWHERE)
		return why;
	if (index != (s32)index || index * inner.size != (s32)(index * inner.size))
		return swguard_operand_lack(draft, operand, at, TOO_FAR);
	if (is_array)
		operand->bit += 8 * index * inner.size;
	else
		why = swguard_operand_follow(draft, operand, index * inner.size, in_user);
	operand->in_user |= in_user;
	if (operand->where != SWGUARD_NOWHERE)
		operand->type = inner;
	return why;
}

const char *swguard_operand_dereference(struct swguard_draft *draft,
					struct swguard_operand *operand, const char *at)
{
	enum swguard_sort sort = operand->type.sort;

	if (operand->where == SWGUARD_NOWHERE)
		return NULL;
	if (sort == SWGUARD_CTYPE_POINTER || sort == SWGUARD_CTYPE_ARRAY)
		return swguard_operand_enter(draft, operand, 0, at);
	return swguard_operand_wrong_sort(draft, operand, at,
					  sort == SWGUARD_CTYPE_STRUCT ?
					  "what comes before this is a struct: use . and not ->" :
					  "what comes before this is no pointer");
}

const char *swguard_operand_element(struct swguard_draft *draft, struct swguard_operand *operand,
				    s64 index, const char *at)
{
	u32 count = operand->type.count;
	const char *why;

	/* An array of 0 or 1 elements at the end of a struct stands for one of any length. */
	if (operand->type.sort == SWGUARD_CTYPE_ARRAY &&
	    (index < 0 || (count > 1 && index >= count)))
		return swguard_operand_lack(draft, operand, at,
					    swguard_cause("the array has %u elements", count));
	if (operand->type.sort == SWGUARD_CTYPE_ARRAY ||
	    operand->type.sort == SWGUARD_CTYPE_POINTER)
		why = swguard_operand_enter(draft, operand, index, at);
	else if (operand->where != SWGUARD_NOWHERE)
		return swguard_operand_wrong_sort(draft, operand, at,
						  "what comes before this is no array or pointer");
	else
		return NULL;
	if (why || operand->where == SWGUARD_NOWHERE || operand->type.size)
		return why;
	return swguard_operand_wrong_sort(draft, operand, at, "an element has no size");
}

const char *swguard_operand_member(struct swguard_draft *draft, struct swguard_operand *operand,
				   struct swguard_name name)
{
	struct swguard_nearest nearest = { name };
	const char *tag = operand->type.tag, *why;
	struct swguard_member member;

	if (operand->where == SWGUARD_NOWHERE)
		return NULL;
	if (operand->type.sort == SWGUARD_CTYPE_POINTER)
		return swguard_operand_wrong_sort(draft, operand, name.text,
						  "what comes before this is a pointer: use -> and not .");
	if (operand->type.sort != SWGUARD_CTYPE_STRUCT)
		return swguard_operand_wrong_sort(draft, operand, name.text,
						  "what comes before this is no struct");
	if (!swguard_ctype_member(&operand->type, name, &member, NULL)) {
		if (swguard_draft_is_fatal(draft, operand->start))
			swguard_ctype_member(&operand->type, name, &member, &nearest);
		why = swguard_cause("%s%.64s has no such member", *tag ? "struct " : "the struct",
				    tag);
		return swguard_operand_lack(draft, operand, name.text,
					    swguard_nearest_append(&nearest, why));
	}
	operand->type = member.type;
	operand->bit += member.bit;
	operand->width = member.width;
	return NULL;
}
