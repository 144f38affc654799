// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing a field, a fetch or a constant, where any of them may stand. A bare name is the first of
 * these that exists: a field, an argument, one of the kernel's filters' own words, a constant.
 */

#include "core/word.h"
#include "fields/base_parse.h"
#include "fields/constant.h"
#include "fields/path_parse.h"
#include "fields/term.h"
#include "types/catalog.h"

static const struct {
	const char *name, *fetch;
} kernel_words[] = {
	{ "common_pid", "$pid:s32" }, { "comm", "$comm" }, { "COMM", "$comm" },
	{ "common_comm", "$comm" }, { "cpu", "$cpu:s32" }, { "CPU", "$cpu:s32" },
	{ "common_cpu", "$cpu:s32" },
};

static const char *swguard_term_parse_fetch(struct swguard_draft *draft, struct swguard_term *term)
{
	return swguard_path_parse(draft, &term->operand) ?: swguard_type_parse(draft, &term->cast);
}

/* The name that has just been taken stands for another text: parse that, and then any members. */
static const char *swguard_term_parse_alias(struct swguard_draft *draft, struct swguard_term *term,
					    const char *text)
{
	const char *start = term->operand.start, *rest = draft->at, *why;

	draft->outer = start;
	draft->at = text;
	why = swguard_term_parse_fetch(draft, term);
	draft->outer = NULL;
	draft->at = rest;
	term->operand.start = start;
	if (why || (term->cast.is_given && !swguard_draft_sees(draft, ":")))
		return why;
	return swguard_path_parse_members(draft, &term->operand) ?:
	       swguard_type_parse(draft, &term->cast);
}

static void swguard_term_set_named(struct swguard_term *term, u64 value, bool is_negative)
{
	term->sort = SWGUARD_TERM_NUMBER;
	term->magnitude = is_negative ? -value : value;
	term->is_negative = is_negative;
	term->is_named = true;
}

/* @name is NULL for the function that has the address in term->magnitude. */
static int swguard_term_find_function(struct swguard_draft *draft, struct swguard_term *term,
				      const char *name)
{
	const struct swguard_lookups *lookups = draft->scope.lookups;
	unsigned long start = term->magnitude;
	int err = lookups ? lookups->function(name, &start, &term->size) : -ENOENT;

	draft->head.uses |= SWGUARD_USES_SYMBOLS;
	term->magnitude = start;
	if (!err)
		term->sort = SWGUARD_TERM_FUNCTION;
	return err;
}

static const char *swguard_term_parse_function(struct swguard_draft *draft,
					       struct swguard_term *term)
{
	const char *name = NULL, *why;
	int err;

	if (!isdigit(*term->operand.start))
		name = swguard_base_take_symbol(draft);
	if (name ? !*name : !swguard_draft_take_number(draft, &term->magnitude))
		return "expected the name or the address of a function";
	err = swguard_term_find_function(draft, term, name);
	if (!err)
		return NULL;
	why = swguard_base_lack_symbol(draft, &term->operand, err, err == -ENOTUNIQ ?
				       "several functions have this name: give an address in one" :
				       "no such function");
	/* Nothing is in a function whose module has gone. */
	if (err == -ENOENT && draft->scope.signature)
		term->sort = SWGUARD_TERM_FUNCTION;
	return why;
}

static int swguard_term_find_enumerator(struct swguard_draft *draft, struct swguard_term *term,
					struct swguard_name name, struct swguard_nearest *nearest)
{
	const struct swguard_btf *btf = draft->scope.signature->btf ?: swguard_catalog_get(NULL);
	bool is_negative;
	u64 value;
	int err;

	draft->head.uses |= SWGUARD_USES_TYPES;
	err = IS_ERR(btf) ? PTR_ERR(btf) :
			    swguard_ctype_enumerator(btf, name, &value, &is_negative, nearest);
	if (!err)
		swguard_term_set_named(term, value, is_negative);
	return err;
}

static const char *swguard_term_explain(struct swguard_draft *draft, struct swguard_term *term,
					struct swguard_name name)
{
	struct swguard_nearest nearest = { name };
	const char *why = swguard_base_explain_argument(draft);
	unsigned int i;

	if (!swguard_draft_is_fatal(draft, term->operand.start))
		return why;
	for (i = 0; i < draft->head.nr_fields; i++)
		swguard_nearest_offer(&nearest, draft->strings + draft->fields[i].name);
	swguard_base_find_argument(draft, name, &nearest);
	swguard_constant_level(name, &nearest);
	if (isupper(*name.text)) {
		swguard_constant_errno(name, &nearest);
		swguard_term_find_enumerator(draft, term, name, &nearest);
	}
	if (draft->scope.signature->doubt)
		why = swguard_cause("no field or constant has this name, and %s", why);
	else if (IS_ENABLED(CONFIG_DEBUG_INFO_BTF))
		why = swguard_cause("%s, and no field or constant has this name%s", why,
				    isupper(*name.text) ? " (BTF has no macros)" : "");
	else
		why = swguard_cause("%s, no field has this name, and an enumerator needs %s", why,
				    "CONFIG_DEBUG_INFO_BTF");
	return swguard_nearest_append(&nearest, why);
}

/* The name is no field and no argument. @may_be_code: it is compared with a function's address. */
static const char *swguard_term_parse_constant(struct swguard_draft *draft,
					       struct swguard_term *term, struct swguard_name name,
					       bool may_be_code)
{
	int value = swguard_constant_errno(name, NULL), err;

	if (swguard_name_is(name, "NULL"))
		value = 0;
	/* Many functions have an argument "task". In one that lacks it, it must not turn into 0. */
	if (value < 0 && !swguard_name_is(name, "task"))
		value = swguard_constant_level(name, NULL);
	if (value >= 0) {
		swguard_term_set_named(term, value, false);
		return NULL;
	}
	if (!draft->scope.signature) {
		swguard_operand_guess(draft, &term->operand, SWGUARD_USES_SIGNATURE);
		return NULL;
	}
	err = swguard_term_find_enumerator(draft, term, name, NULL);
	if (!err)
		return NULL;
	if (err == -ENOTUNIQ)
		return swguard_operand_lack(draft, &term->operand, term->operand.start,
					    "several enums have this name, with different values");
	if (swguard_catalog_is_passing(err))
		return swguard_draft_fail(draft, err, NULL, swguard_catalog_explain(NULL, err));
	if (may_be_code) {
		draft->at = name.text;
		return swguard_term_parse_function(draft, term);
	}
	return swguard_operand_lack(draft, &term->operand, term->operand.start,
				    swguard_term_explain(draft, term, name));
}

static const char *swguard_term_parse_name(struct swguard_draft *draft, struct swguard_term *term,
					   const struct swguard_term *other)
{
	struct swguard_name name = swguard_draft_take_word(draft, "");
	bool may_be_code = other && (other->operand.type.is_code ||
				     other->cast.column.type == SWGUARD_TYPE_SYMBOL);
	int field = swguard_draft_find_field(draft, name);
	int level = swguard_constant_level(name, NULL);
	bool has_members = swguard_path_begins_member(draft->at), may_be_argument;
	size_t i;

	if (level >= 0 && field < 0 && !has_members && other && other->operand.is_level) {
		swguard_term_set_named(term, level, false);
		return NULL;
	}
	if (swguard_constant_errno(name, NULL) >= 0 || str_has_prefix(name.text, "common_")) {
		may_be_argument = false;
	} else {
		may_be_argument = !draft->scope.signature ||
				  swguard_base_find_argument(draft, name, NULL) >= 0;
		if (field < 0 || has_members)
			draft->head.uses |= SWGUARD_USES_SIGNATURE;
	}
	/* In "prev=prev->comm if prev->prio < 100", the filter means the argument. */
	if (field >= 0 && !(has_members && may_be_argument))
		return swguard_term_parse_alias(draft, term, draft->spelled[field]);
	if (may_be_argument || has_members) {
		draft->at = name.text;
		return swguard_term_parse_fetch(draft, term);
	}
	for (i = 0; i < ARRAY_SIZE(kernel_words); i++)
		if (swguard_name_is(name, kernel_words[i].name))
			return swguard_term_parse_alias(draft, term, kernel_words[i].fetch);
	return swguard_term_parse_constant(draft, term, name, may_be_code);
}

static const char *swguard_term_parse_number(struct swguard_draft *draft, struct swguard_term *term)
{
	bool is_negative = !swguard_draft_take(draft, "+") && swguard_draft_take(draft, "-");
	const char *digits = skip_spaces(draft->at), *why = NULL;

	if (swguard_is_word(*digits) && !isdigit(*digits)) {
		why = swguard_term_parse_constant(draft, term, swguard_draft_take_word(draft, ""),
						  false);
	} else {
		if (!swguard_draft_take_number(draft, &term->magnitude))
			return "expected a number of at most 64 bits";
		term->sort = SWGUARD_TERM_NUMBER;
		term->is_hex = !strncasecmp(digits, "0x", 2);
	}
	term->is_negative ^= is_negative;
	return why;
}

static const char *swguard_term_parse_text(struct swguard_draft *draft, struct swguard_term *term)
{
	const char *text = term->operand.start + 1, *end = strchr(text, text[-1]);

	if (!end)
		return "a quote is not closed";
	term->sort = SWGUARD_TERM_TEXT;
	term->text = (struct swguard_name){ text, end - text };
	draft->at = end + 1;
	return NULL;
}

/* What is left of a dot is .function or .ustring. */
static const char *swguard_term_parse_suffix(struct swguard_draft *draft, struct swguard_term *term)
{
	struct swguard_name word;

	if (!swguard_draft_take(draft, "."))
		return NULL;
	word = swguard_draft_take_word(draft, "");
	term->in_function = swguard_name_is(word, "function");
	if (term->in_function)
		return NULL;
	term->cast = SWGUARD_CAST_STRING;
	term->cast.in_user = true;
	term->cast.is_given = true;
	return swguard_name_is(word, "ustring") ? NULL : "a field with a :TYPE has no members";
}

const char *swguard_term_parse(struct swguard_draft *draft, struct swguard_term *term,
			       const struct swguard_term *other)
{
	const char *start = skip_spaces(draft->at), *why;

	memset(term, 0, sizeof(*term));
	term->operand.start = start;
	draft->at = start;
	if (!*start || strchr("&|)=<>~!", *start))
		why = "expected the name of a field, a fetch or a constant";
	else if (other && other->in_function)
		why = swguard_term_parse_function(draft, term);
	else if (*start == '"' || *start == '\'')
		why = swguard_term_parse_text(draft, term);
	else if (isdigit(*start) || (strchr("+-", *start) && !swguard_path_begins_offset(start)))
		why = swguard_term_parse_number(draft, term);
	else if (swguard_is_word(*start))
		why = swguard_term_parse_name(draft, term, other);
	else
		why = swguard_term_parse_fetch(draft, term);
	if (!why && term->cast.form > SWGUARD_FORM_STRING)
		why = "this is an array or a buffer, and not a number or a string";
	if (!why && term->sort == SWGUARD_TERM_FETCH)
		why = swguard_term_parse_suffix(draft, term);
	if (why && !draft->wrong)
		draft->wrong = start;
	return why;
}
