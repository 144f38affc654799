// SPDX-License-Identifier: GPL-2.0
/* Turning two terms and an operator into one of the tests that a hit can make. */

#include <linux/sched.h>

#include "compat/glob.h"
#include "fields/comparison.h"
#include "fields/fetch.h"
#include "types/spelled.h"

#define GIVE_A_SIGN	": give it a type such as s32"

/* The first side of a condition is always a fetch. */
struct swguard_comparison_maker {
	struct swguard_draft *draft;
	struct swguard_condition *condition;
	struct swguard_comparison *comparison;
	struct swguard_term *left, *right;
};

static bool swguard_comparison_is_ordering(enum swguard_op op)
{
	return op >= SWGUARD_OP_LE && op <= SWGUARD_OP_GT;
}

static void swguard_comparison_swap_sides(struct swguard_comparison_maker *maker)
{
	enum swguard_op *op = &maker->condition->op;

	swap(maker->left, maker->right);
	if (swguard_comparison_is_ordering(*op))
		*op ^= SWGUARD_OP_LE ^ SWGUARD_OP_GE;
}

static_assert((SWGUARD_OP_LE ^ SWGUARD_OP_GE) == (SWGUARD_OP_LT ^ SWGUARD_OP_GT));

static bool swguard_comparison_is_text(const struct swguard_term *term)
{
	return term->cast.form == SWGUARD_FORM_STRING || term->cast.form == SWGUARD_FORM_SYMSTR;
}

/* Whether a term without a :TYPE is an array of bytes, or points at some. */
static bool swguard_comparison_has_bytes(const struct swguard_comparison_maker *maker,
					 const struct swguard_term *term)
{
	const struct swguard_ctype *type = &term->operand.type;
	struct swguard_ctype inner;

	if (!term->cast.is_given && type->is_text)
		return true;
	if (term->cast.is_given || !maker->draft->scope.lookups ||
	    (type->sort != SWGUARD_CTYPE_POINTER && type->sort != SWGUARD_CTYPE_ARRAY))
		return false;
	return !swguard_ctype_inner(type, &inner) && inner.sort == SWGUARD_CTYPE_INTEGER &&
	       inner.size == 1;
}

/* Make a term a string if it can be one. */
static bool swguard_comparison_want_text(const struct swguard_comparison_maker *maker,
					 struct swguard_term *term)
{
	if (swguard_comparison_has_bytes(maker, term))
		term->cast = SWGUARD_CAST_STRING;
	return swguard_comparison_is_text(term);
}

/* Make a term a number if it can be one. A pointer to a string is its address then. */
static bool swguard_comparison_want_number(struct swguard_term *term)
{
	if (term->cast.form == SWGUARD_FORM_CHAR)
		term->cast = swguard_cast_number(SWGUARD_TYPE_UNSIGNED, 1);
	if (!term->cast.is_given && term->operand.type.is_text &&
	    term->operand.type.sort == SWGUARD_CTYPE_POINTER)
		term->cast = SWGUARD_CAST_X64;
	return term->cast.form == SWGUARD_FORM_NUMBER;
}

/* Complete the fetch of a side. It may turn out that it cannot be fetched, and so always faults. */
static const char *swguard_comparison_fetch(struct swguard_comparison_maker *maker, bool side)
{
	struct swguard_term *term = side ? maker->right : maker->left;
	const char *why = swguard_cast_apply(maker->draft, &term->operand, &term->cast);

	if (!why)
		maker->comparison->fetches[side] =
			swguard_draft_add_compared(maker->draft, &term->operand.fetch);
	return why;
}

/* Give the comparison all that it takes to make its test without the fetch. */
static void swguard_comparison_allow_shortcuts(struct swguard_comparison_maker *maker)
{
	const struct swguard_fetch *fetch = &maker->left->operand.fetch;
	struct swguard_comparison *comparison = maker->comparison;
	unsigned long *steps = comparison->steps + SWGUARD_STEPS_MAX - fetch->depth;
	unsigned int i;

	if (fetch->base == SWGUARD_BASE_NONE || fetch->base > SWGUARD_BASE_LEVEL ||
	    fetch->in_user || fetch->swap ||
	    (fetch->base == SWGUARD_BASE_CONSTANT && !fetch->depth))
		return;
	comparison->peek_base = fetch->base;
	if (!fetch->depth && fetch->base <= SWGUARD_BASE_TASK_ID)
		comparison->base = fetch->base;
	comparison->index = fetch->index;
	comparison->width = fetch->width;
	comparison->depth = -fetch->depth;
	for (i = 0; i < fetch->depth; i++)
		steps[i] = (i ? 0 : fetch->constant) + fetch->offsets[i] + SWGUARD_READ_BIAS;
	comparison->shift = fetch->shift;
	comparison->mask <<= fetch->shift;
	comparison->operand <<= fetch->shift;
	comparison->span <<= fetch->shift;
}

/* The kernel cuts a task's name short, so cut what it is compared with at the same place. */
static void swguard_comparison_cut_like_comm(char *operand, bool is_glob)
{
	unsigned int left = TASK_COMM_LEN - 1;

	while (*operand && left) {
		left -= !is_glob || *operand != '*';
		operand += is_glob ? swguard_glob_skip(operand) - operand : 1;
	}
	memset(operand, 0, strlen(operand));
}

static bool swguard_comparison_is_comm(const struct swguard_operand *operand)
{
	const size_t len = strlen("comm");

	return operand->fetch.length == TASK_COMM_LEN && operand->word.len >= len &&
	       !strncasecmp(operand->word.text + operand->word.len - len, "comm", len);
}

static const char *swguard_comparison_set_quoted(struct swguard_comparison_maker *maker)
{
	const struct swguard_fetch *fetch = &maker->left->operand.fetch;
	struct swguard_comparison *comparison = maker->comparison;
	bool is_glob = comparison->test == SWGUARD_FITS_GLOB;
	struct swguard_name quoted = maker->right->text;
	const char *why;
	u16 offset;
	char *text;

	/* As in the kernel's filters, a glob that begins with ! matches what the rest does not. */
	if (is_glob && *quoted.text == '!') {
		quoted = (struct swguard_name){ quoted.text + 1, quoted.len - 1 };
		maker->condition->negated ^= true;
	}
	why = swguard_draft_keep(maker->draft, quoted, &offset);
	if (why)
		return why;
	text = maker->draft->strings + offset;
	if (swguard_comparison_is_comm(&maker->left->operand))
		swguard_comparison_cut_like_comm(text, is_glob);
	comparison->operand = offset;
	comparison->span = strcspn(text, is_glob ? "*?[\\" : "");
	if (!text[comparison->span]) {
		comparison->test = SWGUARD_IS_TEXT;
		comparison->span++;
	}
	if (fetch->form == SWGUARD_FORM_STRING && comparison->span &&
	    (!fetch->length || comparison->span <= fetch->length))
		swguard_comparison_allow_shortcuts(maker);
	return NULL;
}

static const char *swguard_comparison_of_texts(struct swguard_comparison_maker *maker)
{
	enum swguard_op op = maker->condition->op;

	if (op != SWGUARD_OP_EQ && op != SWGUARD_OP_NE && op != SWGUARD_OP_GLOB)
		return "a string is compared with ==, != or ~";
	maker->condition->negated ^= op == SWGUARD_OP_NE;
	maker->comparison->test = op == SWGUARD_OP_GLOB ? SWGUARD_FITS_GLOB : SWGUARD_IS_TEXT;
	return swguard_comparison_fetch(maker, 0) ?:
	       maker->right->sort == SWGUARD_TERM_TEXT ? swguard_comparison_set_quoted(maker) :
							 swguard_comparison_fetch(maker, 1);
}

static const char *swguard_comparison_of_numbers(struct swguard_comparison_maker *maker)
{
	struct swguard_comparison *comparison = maker->comparison;
	enum swguard_op op = maker->condition->op;
	u64 masks[2];
	int side;

	/* > is < with its sides swapped, >= is "not <", and <= is both. */
	if (op == SWGUARD_OP_GT || op == SWGUARD_OP_LE)
		swguard_comparison_swap_sides(maker);
	maker->condition->negated ^=
		op == SWGUARD_OP_NE || op == SWGUARD_OP_GE || op == SWGUARD_OP_LE;
	comparison->test = op == SWGUARD_OP_AND ? SWGUARD_SHARES_BITS :
			   swguard_comparison_is_ordering(op) ? SWGUARD_IS_LESS : SWGUARD_IS_EQUAL;
	for (side = 0; side < 2; side++) {
		const struct swguard_cast *cast = side ? &maker->right->cast : &maker->left->cast;

		comparison->is_signed[side] = cast->column.type == SWGUARD_TYPE_SIGNED;
		masks[side] = GENMASK_ULL(comparison->is_signed[side] ? 63 : 8 * cast->size - 1, 0);
	}
	comparison->mask = masks[0];
	comparison->span = masks[1];
	return swguard_comparison_fetch(maker, 0) ?: swguard_comparison_fetch(maker, 1);
}

/*
 * Check that the left side's type can hold the constant, and say whether the two are ordered as
 * signed numbers. The kernel's filters cut a number down to the size of its field, so that
 * "byte > 4096" means "byte > 0". We refuse that.
 *
 * With a :TYPE, a hexadecimal number can set the sign bit. A declared type behaves as in C instead:
 * a constant that only its unsigned twin holds makes the comparison unsigned, and a negative one
 * can equal an unsigned value. An $argN or a $retval that is too narrow for the constant becomes
 * x64.
 */
static const char *swguard_comparison_fit(struct swguard_comparison_maker *maker, bool *is_signed)
{
	const struct swguard_term *number = maker->right;
	struct swguard_cast *cast = &maker->left->cast;
	const struct swguard_operand *operand = &maker->left->operand;
	bool is_declared = !cast->is_given && !operand->is_count &&
			   operand->type.sort != SWGUARD_CTYPE_UNKNOWN;
	u64 largest = GENMASK_ULL(8 * cast->size - 1, 0);

	*is_signed = cast->column.type == SWGUARD_TYPE_SIGNED;
	if (number->is_negative) {
		bool may_wrap = swguard_comparison_is_ordering(maker->condition->op) ?
				is_declared && operand->type.sort == SWGUARD_CTYPE_POINTER :
				is_declared;

		if (!*is_signed && !may_wrap)
			return "the field is unsigned" GIVE_A_SIGN;
		largest = largest / 2 + 1;
	} else if (is_declared) {
		if (number->magnitude > largest && !operand->is_named) {
			*cast = SWGUARD_CAST_X64;
			largest = U64_MAX;
		}
		*is_signed = cast->column.type == SWGUARD_TYPE_SIGNED &&
			     number->magnitude <= largest / 2;
	} else if (*is_signed && !number->is_hex) {
		largest /= 2;
	}
	return number->magnitude > largest ? "the field's type cannot hold this number" : NULL;
}

static const char *swguard_comparison_with_number(struct swguard_comparison_maker *maker)
{
	const struct swguard_fetch *fetch = &maker->left->operand.fetch;
	struct swguard_comparison *comparison = maker->comparison;
	u64 value = maker->right->is_negative ? -maker->right->magnitude : maker->right->magnitude;
	enum swguard_op op = maker->condition->op;
	u64 mask, least, low, high;
	const char *why;
	bool is_signed;

	why = swguard_comparison_fit(maker, &is_signed);
	/* "ret < 0" is meant to find errors, and would silently find none. */
	if (!why && !is_signed && !value && (op == SWGUARD_OP_LT || op == SWGUARD_OP_GE))
		why = "the field is unsigned, and so never below 0" GIVE_A_SIGN;
	why = why ?: swguard_comparison_fetch(maker, 0);
	if (why)
		return why;

	/* If the fetch can give the constant, only the fetch's own bits decide. */
	mask = GENMASK_ULL(8 * maker->left->cast.size - 1, 0);
	if (!((swguard_fetch_narrow(fetch, value) ^ value) & mask) && fetch->bits < mask) {
		mask = fetch->bits;
		is_signed = is_signed && fetch->sign;
	}
	least = is_signed ? mask / 2 + 1 : 0;
	/* != is "not ==", > is "not <=", < is "not >=", and & is "those bits are not 0". */
	maker->condition->negated ^= op == SWGUARD_OP_NE || op == SWGUARD_OP_GT ||
				     op == SWGUARD_OP_LT || op == SWGUARD_OP_AND;
	low = (op == SWGUARD_OP_LE || op == SWGUARD_OP_GT ? least : value) & mask;
	high = (op == SWGUARD_OP_GE || op == SWGUARD_OP_LT ? least - 1 : value) & mask;
	comparison->mask = op == SWGUARD_OP_AND ? low : mask;
	comparison->operand = op == SWGUARD_OP_AND ? 0 : low;
	comparison->span = high - low;
	/* A shortcut tests the bits as they were read, without their extension. */
	if (!(comparison->mask & ~fetch->bits))
		swguard_comparison_allow_shortcuts(maker);
	return NULL;
}

static const char *swguard_comparison_with_function(struct swguard_comparison_maker *maker)
{
	struct swguard_comparison *comparison = maker->comparison;
	const struct swguard_term *function = maker->right;
	enum swguard_op op = maker->condition->op;
	const char *why;

	if (op != SWGUARD_OP_EQ && op != SWGUARD_OP_NE)
		return "a function is compared with == or !=";
	if (maker->left->cast.size < sizeof(long))
		return "the field is too narrow to be an address";
	maker->condition->negated ^= op == SWGUARD_OP_NE;
	comparison->mask = function->size ? ULONG_MAX : 0;
	comparison->operand = function->size ? function->magnitude : 1;
	comparison->span = function->size ? function->size - 1 : 0;
	why = swguard_comparison_fetch(maker, 0);
	if (!why && maker->left->operand.fetch.bits >= ULONG_MAX)
		swguard_comparison_allow_shortcuts(maker);
	return why;
}

/* Both sides can be fetched, and have their types. */
static const char *swguard_comparison_make(struct swguard_comparison_maker *maker)
{
	struct swguard_term *left = maker->left, *right = maker->right;
	bool is_glob = maker->condition->op == SWGUARD_OP_GLOB;

	if (right->sort == SWGUARD_TERM_TEXT && swguard_comparison_want_text(maker, left))
		return swguard_comparison_of_texts(maker);
	if (right->sort == SWGUARD_TERM_FETCH &&
	    (is_glob || swguard_comparison_is_text(left) || swguard_comparison_is_text(right)) &&
	    swguard_comparison_want_text(maker, left) && swguard_comparison_want_text(maker, right))
		return swguard_comparison_of_texts(maker);

	if (!swguard_comparison_want_number(left) ||
	    (right->sort == SWGUARD_TERM_FETCH && !swguard_comparison_want_number(right)))
		return left->cast.form == SWGUARD_FORM_NUMBERS ||
		       right->cast.form == SWGUARD_FORM_NUMBERS ?
		       "an array cannot be compared: give it [N]" :
		       "one side is a string, so expected another, or a value in quotes";
	if (is_glob)
		return "~ is for strings, and the field is a number";
	if (right->sort == SWGUARD_TERM_TEXT) {
		if (left->cast.size != 1 || right->text.len != 1)
			return "the field is a number, so expected a number";
		right->magnitude = (u8)*right->text.text;
		right->is_hex = true;
	}
	if (right->sort == SWGUARD_TERM_FETCH)
		return swguard_comparison_of_numbers(maker);
	if (right->sort == SWGUARD_TERM_FUNCTION)
		return swguard_comparison_with_function(maker);
	return swguard_comparison_with_number(maker);
}

static const char *swguard_comparison_choose_types(struct swguard_comparison_maker *maker)
{
	struct swguard_term *sides = maker->condition->sides;
	const char *why = NULL;
	int side;

	for (side = 0; side < 2 && !why; side++) {
		if (sides[side].sort != SWGUARD_TERM_FETCH)
			continue;
		/* A long array of bytes has no type for a field, but compares as a string. */
		if (sides[side].operand.type.sort != SWGUARD_CTYPE_ARRAY ||
		    !swguard_comparison_want_text(maker, &sides[side]))
			why = swguard_cast_choose(maker->draft, &sides[side].operand,
						  &sides[side].cast);
	}
	return why;
}

const char *swguard_comparison_add(struct swguard_draft *draft, struct swguard_condition *condition)
{
	static const struct swguard_fetch nothing;
	struct swguard_comparison_maker maker = {
		draft, condition, &draft->comparisons[draft->head.nr_comparisons++],
		&condition->sides[0], &condition->sides[1]
	};
	const char *why = swguard_comparison_choose_types(&maker);
	unsigned int nr_hidden = draft->nr_hidden;

	if (why)
		return why;
	memset(maker.comparison, 0, sizeof(*maker.comparison));
	maker.comparison->fetches[1] = SWGUARD_NO_FETCH;
	if (maker.left->sort != SWGUARD_TERM_FETCH && condition->op != SWGUARD_OP_GLOB)
		swguard_comparison_swap_sides(&maker);

	if (swguard_term_is_lost(maker.left) || swguard_term_is_lost(maker.right)) {
		swguard_draft_mark(draft, condition->at);
	} else {
		why = maker.left->sort == SWGUARD_TERM_FETCH ? swguard_comparison_make(&maker) :
		      "a comparison needs a field or a fetch, which for ~ comes first";
		if (!why || draft->wrong || draft->err != -EINVAL)
			return why;
		why = swguard_draft_lack(draft, condition->at, condition->sides[1].operand.start,
					 why);
	}
	/* The comparison cannot be made for this callee, so it faults. */
	draft->nr_hidden = nr_hidden;
	memset(maker.comparison, 0, sizeof(*maker.comparison));
	maker.comparison->fetches[0] = swguard_draft_add_compared(draft, &nothing);
	maker.comparison->fetches[1] = SWGUARD_NO_FETCH;
	return why;
}
