// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing "[[FIELD=]FETCH[:TYPE]]... [within TARGET] [if FILTER]". Fetches and types are spelled as
 * in the kernel's Documentation/trace/kprobetrace.rst. The "within" is left to control/scope.c.
 */

#include <linux/err.h>

#include "core/suite_exports.h"
#include "core/word.h"
#include "fields/filter_parse.h"
#include "fields/parse.h"
#include "fields/path_parse.h"
#include "fields/term.h"

/* Whether the text begins with the keyword "if". */
bool swguard_fields_at_filter(const char *text)
{
	return !strncasecmp(text, "if", 2) && strchr(" (!", text[2]);
}

/* Whether the text begins with the keyword "within", and not with a field of that name. */
bool swguard_fields_at_within(const char *text)
{
	const char *rest = text + strlen("within");

	if (strncasecmp(text, "within", strlen("within")))
		return false;
	return !*rest || (*rest == ' ' && !strchr("=:.", rest[1]) && !str_has_prefix(rest, " ->"));
}

/* Returns the first keyword "within" before any filter, or NULL. @text begins a field. */
const char *swguard_fields_find_within(const char *text)
{
	bool at_start = true, quoted = false;

	for (; *text && !(at_start && swguard_fields_at_filter(text)); text++) {
		if (at_start && swguard_fields_at_within(text))
			return text;
		quoted ^= *text == '"';
		at_start = *text == ' ' && !quoted;
	}
	return NULL;
}

/* Returns what follows the word after a "within". */
const char *swguard_fields_skip_within(const char *text)
{
	return skip_spaces(strchrnul(skip_spaces(text + strlen("within")), ' '));
}

/* Whether a blank is next to the punctuation of a field, and so does not end that field. */
static bool swguard_fields_blank_joins(const char *text)
{
	return strchr("=:(.[>", text[-1]) || strchr("=:().[]", text[1]) ||
	       str_has_prefix(text + 1, "->");
}

/*
 * Give a text the form in which it is listed: without blanks inside a field, and with keywords in
 * lower case. It has no blank at either end and, outside quotes, no two in a row.
 */
void swguard_fields_tidy(char *text)
{
	bool at_start = true, quoted = false;
	const char *from;

	for (from = text; *from && !(at_start && swguard_fields_at_filter(from)); from++) {
		/* The blank stays even before a glob such as [ab]*. */
		if (at_start && swguard_fields_at_within(from) && from[strlen("within")]) {
			memcpy(text, "within ", strlen("within "));
			text += strlen("within ");
			from += strlen("within ");
		}
		quoted ^= *from == '"';
		at_start = *from == ' ' && !quoted && !swguard_fields_blank_joins(from);
		if (*from != ' ' || quoted || at_start)
			*text++ = *from;
	}
	memmove(text, from, strlen(from) + 1);
	if (*text)
		memcpy(text, "if", 2);
}

/* Parse the FETCH of bytes(FETCH), and the closing parenthesis. */
static const char *swguard_fields_parse_length(struct swguard_draft *draft, u16 *hidden)
{
	static struct swguard_term term;	/* too large for the stack */
	struct swguard_operand *operand = &term.operand;
	const char *why = swguard_term_parse(draft, &term, NULL);

	if (!why && term.sort == SWGUARD_TERM_NUMBER && !term.is_negative) {
		operand->fetch.base = SWGUARD_BASE_CONSTANT;
		operand->fetch.constant = term.magnitude;
		operand->where = SWGUARD_IN_BASE;
	} else if (!why && term.sort != SWGUARD_TERM_FETCH) {
		why = "expected a length in bytes()";
	}
	why = why ?: swguard_cast_choose(draft, operand, &term.cast);
	if (!why && term.cast.form != SWGUARD_FORM_NUMBER) {
		why = swguard_operand_lack(draft, operand, operand->start, "a length is a number");
		term.cast = SWGUARD_CAST_X64;
	}
	why = why ?: swguard_cast_apply(draft, operand, &term.cast);
	if (why)
		return why;
	*hidden = swguard_draft_add_hidden(draft, &operand->fetch);
	return swguard_draft_take(draft, ")") ? NULL : "expected bytes(FETCH)";
}

/* Give a field without a :TYPE the one that the probe's event has, if that can show it. */
static const char *swguard_fields_fit_column(struct swguard_draft *draft,
					     struct swguard_operand *operand,
					     struct swguard_cast *cast)
{
	const struct swguard_column *column = &draft->scope.columns[draft->head.nr_fields];
	struct swguard_column merged = swguard_column_merge(*column, cast->column);
	const char *why = NULL;

	if (!memcmp(column, &cast->column, sizeof(*column)))
		return NULL;
	if (operand->where != SWGUARD_NOWHERE &&
	    (memcmp(column, &merged, sizeof(*column)) ||
	     operand->type.sort == SWGUARD_CTYPE_ARRAY)) {
		why = swguard_cause("in %.80s this has another type than the trace event: %s",
				    draft->scope.callee, "give it a :TYPE");
		why = swguard_operand_lack(draft, operand, operand->start, why);
	}
	*cast = swguard_cast_number(column->type, column->size);
	cast->column = *column;
	return why;
}

static bool swguard_fields_can_fault(const struct swguard_kind *kind,
				     const struct swguard_operand *operand)
{
	u8 base = operand->fetch.base;

	if (base == SWGUARD_BASE_DURATION && kind->declarer == SWGUARD_BY_CALL)
		return true;
	return (operand->fetch.depth && !operand->is_safe) || base == SWGUARD_BASE_OLD_CALL_ARG ||
	       base == SWGUARD_BASE_VIRTUAL_ID || base == SWGUARD_BASE_NONE;
}

/* Parse FETCH[:TYPE], and complete the operand's fetch. */
static const char *swguard_fields_parse_value(struct swguard_draft *draft,
					      struct swguard_operand *operand)
{
	struct swguard_cast cast;
	const char *why = swguard_path_parse(draft, operand) ?: swguard_type_parse(draft, &cast) ?:
			  swguard_cast_choose(draft, operand, &cast);

	if (why)
		return why;
	if (!cast.is_given && draft->scope.columns)
		why = swguard_fields_fit_column(draft, operand, &cast);
	why = why ?: swguard_cast_apply(draft, operand, &cast);
	if (!why && cast.form == SWGUARD_FORM_BYTES)
		why = swguard_fields_parse_length(draft, &operand->fetch.length);
	if (operand->where == SWGUARD_NOWHERE && !cast.is_given)
		draft->unknown |= BIT_ULL(draft->head.nr_fields);
	draft->head.may_fault |= swguard_fields_can_fault(draft->scope.kind, operand);
	return why;
}

static const char *swguard_fields_parse_field(struct swguard_draft *draft)
{
	static struct swguard_operand operand;	/* too large for the stack */
	struct swguard_name name = { draft->at, strcspn(draft->at, "= \"") };
	bool is_named = name.text[name.len] == '=';
	char numbered[sizeof("arg255")];
	const char *why;

	if (draft->head.nr_fields == SWGUARD_FIELDS_MAX)
		return swguard_draft_fail(draft, -E2BIG, NULL, "a probe has at most 64 fields");
	draft->at += is_named ? name.len + 1 : 0;
	draft->spelled[draft->head.nr_fields] = draft->at;
	why = swguard_fields_parse_value(draft, &operand);
	if (why)
		return why;
	if (*draft->at == ',')
		return "fields are separated by blanks, not by commas";
	if (*draft->at == '+' || *draft->at == '-')
		return "a fetch does no arithmetic, and an offset comes first, as in +8(FETCH)";
	if (*draft->at && *draft->at != ' ')
		return "expected [FIELD=]FETCH[:TYPE] or \"if FILTER\", and one probe a line";
	draft->at = skip_spaces(draft->at);

	scnprintf(numbered, sizeof(numbered), "arg%u", (u8)(draft->head.nr_fields + 1));
	if (!is_named)
		name = operand.word.len ? operand.word : swguard_name_of(numbered);
	why = swguard_draft_add_field(draft, name, &operand.fetch);
	return why && !is_named && !draft->outer && draft->err == -EINVAL ?
	       swguard_cause("%s: begin with FIELD=", why) : why;
}

static const char *swguard_fields_parse_all_arguments(struct swguard_draft *draft)
{
	const char *rest = skip_spaces(draft->at + strlen("$arg*"));
	const char *all = draft->scope.all_arguments ?: "", *why;

	if (draft->head.uses & SWGUARD_USES_ALL_ARGS)
		return "a line has $arg* only once";
	draft->head.uses |= SWGUARD_USES_ALL_ARGS | SWGUARD_USES_SIGNATURE | SWGUARD_USES_NAMES;
	draft->needs.entry = true;
	why = swguard_draft_keep(draft, swguard_name_of(all), &draft->head.all_arguments);
	if (!why && draft->scope.signature && draft->scope.signature->doubt)
		why = swguard_draft_lack(draft, draft->at, draft->at,
					 swguard_signature_explain(draft->scope.signature,
								   draft->scope.callee));
	draft->outer = draft->at;
	for (draft->at = all; !why && *draft->at;)
		why = swguard_fields_parse_field(draft);
	draft->outer = NULL;
	draft->at = rest;
	return why;
}

/**
 * swguard_fields_parse() - compile the tail of a target, which swguard_fields_tidy() has had
 * @scope: the target, and what its names mean
 * @wrong: after an error, the word in the tail that is wrong
 * @cause: after an error, its cause
 *
 * Return: the draft, which lasts until the next one is begun; or an ERR_PTR().
 */
struct swguard_draft *swguard_fields_parse(const struct swguard_scope *scope, const char **wrong,
					   const char **cause)
{
	struct swguard_draft *draft = swguard_draft_begin(scope);
	const char *why = NULL, *start = draft->at;

	while (!why && *draft->at && !swguard_fields_at_filter(draft->at)) {
		start = draft->at;
		if (swguard_fields_at_within(start))
			draft->at = swguard_fields_skip_within(start);
		else if (str_has_prefix(start, "$arg*") && strchr(" ", start[strlen("$arg*")]))
			why = swguard_fields_parse_all_arguments(draft);
		else
			why = swguard_fields_parse_field(draft);
	}
	if (!why && swguard_draft_take(draft, "if"))
		why = swguard_filter_parse(draft);
	if (!why)
		return draft;
	*wrong = draft->wrong ?: start;
	return ERR_PTR(swguard_fail_at(cause, draft->err, *wrong, why));
}
EXPORT_SYMBOL_FOR_SUITES(swguard_fields_parse);
