// SPDX-License-Identifier: GPL-2.0
/* Parsing the way from a fetch's base to its value: +OFF( ) around it, and members after it. */

#include "core/suite_exports.h"
#include "core/word.h"
#include "fields/base_parse.h"
#include "fields/path_parse.h"

/* The kernel's filters have these two words after a field, as if they were members. */
static bool swguard_path_is_suffix(const char *text)
{
	struct swguard_name word;

	text = skip_spaces(text);
	if (*text != '.')
		return false;
	word.text = skip_spaces(text + 1);
	word.len = swguard_word_length(word.text);
	text = skip_spaces(word.text + word.len);
	return (swguard_name_is(word, "function") || swguard_name_is(word, "ustring")) && *text &&
	       strchr("=!~", *text);
}

bool swguard_path_begins_member(const char *text)
{
	text = skip_spaces(text);
	return *text == '[' || str_has_prefix(text, "->") ||
	       (*text == '.' && !swguard_path_is_suffix(text));
}

bool swguard_path_begins_offset(const char *text)
{
	if (*text != '+' && *text != '-')
		return false;
	text = skip_spaces(text + 1);
	return *skip_spaces(text + swguard_word_length(text)) == '(';
}

static const char *swguard_path_parse_index(struct swguard_draft *draft,
					    struct swguard_operand *operand)
{
	const char *at = draft->at - 1;
	bool negative = swguard_draft_take(draft, "-");
	u64 index;

	if (!swguard_draft_take_number(draft, &index) || index > S32_MAX ||
	    !swguard_draft_take(draft, "]"))
		return "expected a number between [ and ]";
	return swguard_operand_element(draft, operand, negative ? -index : index, at);
}

static const char *swguard_path_parse_member(struct swguard_draft *draft,
					     struct swguard_operand *operand)
{
	bool through_pointer = swguard_draft_take(draft, "->");

	if (!through_pointer)
		swguard_draft_take(draft, ".");
	operand->word = swguard_draft_take_word(draft, "");
	if (!operand->word.len || isdigit(*operand->word.text))
		return "expected the name of a member after -> or a dot";
	return (through_pointer ? swguard_operand_dereference(draft, operand, operand->word.text) :
				  NULL) ?: swguard_operand_member(draft, operand, operand->word);
}

const char *swguard_path_parse_members(struct swguard_draft *draft, struct swguard_operand *operand)
{
	const char *why = NULL;

	while (!why &&
	       (swguard_path_begins_member(draft->at) ||
		(operand->type.sort == SWGUARD_CTYPE_STRUCT && swguard_draft_sees(draft, ".")))) {
		if (operand->is_safe)
			return SWGUARD_ONLY_TEXT;
		if (operand->fetch.base != SWGUARD_BASE_CURRENT)
			draft->head.uses |= SWGUARD_USES_NAMES;
		operand->is_named = true;
		why = swguard_draft_take(draft, "[") ? swguard_path_parse_index(draft, operand) :
						       swguard_path_parse_member(draft, operand);
	}
	return why;
}

const char *swguard_path_parse(struct swguard_draft *draft, struct swguard_operand *operand)
{
	s32 offsets[SWGUARD_STEPS_MAX];
	unsigned int open = 0, in_user = 0;
	const char *why;
	u64 offset;

	memset(operand, 0, sizeof(*operand));
	operand->start = skip_spaces(draft->at);
	while (swguard_draft_sees(draft, "+") || swguard_draft_sees(draft, "-")) {
		bool negative = !swguard_draft_take(draft, "+") && swguard_draft_take(draft, "-");

		if (open == SWGUARD_STEPS_MAX)
			return swguard_draft_fail(draft, -E2BIG, NULL,
						  "a fetch has at most 16 steps");
		in_user |= swguard_draft_take(draft, "u") << open;
		if (!swguard_draft_take_number(draft, &offset) || offset > S32_MAX + (u64)negative)
			return "the offset is not a number of at most 32 bits";
		if (!swguard_draft_take(draft, "("))
			return "expected +OFF(FETCH), -OFF(FETCH) or +uOFF(FETCH)";
		offsets[open++] = negative ? -offset : offset;
	}
	why = swguard_base_parse(draft, operand) ?: swguard_path_parse_members(draft, operand);
	while (!why && open--) {
		if (operand->is_safe)
			return SWGUARD_ONLY_TEXT;
		if (!swguard_draft_take(draft, ")"))
			return "expected +OFF(FETCH), -OFF(FETCH) or +uOFF(FETCH)";
		why = swguard_operand_follow(draft, operand, offsets[open], in_user & BIT(open));
		operand->in_user = false;
		operand->is_named = false;
	}
	return why;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_path_parse);
