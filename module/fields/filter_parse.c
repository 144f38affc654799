// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing a filter, which is spelled as in the kernel's Documentation/trace/events.rst.
 *
 * The result is a list of comparisons, each with two exits. When a comparison is parsed, we do not
 * know yet where its exits lead. So the parser carries sets of open exits, as bit masks, and fills
 * a set in when it meets the && or || that decides it. The parser does not recurse: it keeps two
 * such sets for each open parenthesis.
 */

#include <linux/bitmap.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#include "compat/glob.h"
#include "core/cause.h"
#include "core/hit.h"
#include "core/word.h"
#include "fields/filter_parse.h"

/* Twice what the longest filter can need, and few enough that the parser fits on the stack. */
#define DEPTH_MAX	32

/* Exits that lead nowhere yet. Bit 2n + i stands for exits[i] of comparison n. */
struct swguard_open_exits {
	unsigned long if_true, if_false;
};

static_assert(2 * SWGUARD_COMPARISONS_MAX <= BITS_PER_LONG);

/**
 * struct swguard_filter_group - the whole filter, or a parenthesis in it that is still open
 * @exits: if_true has the exits that make the group true, because they came before an ||.
 *         if_false has those that fail the current run of terms, which && joins.
 * @negated: an odd number of ! stands before the parenthesis
 */
struct swguard_filter_group {
	struct swguard_open_exits exits;
	bool negated;
};

enum swguard_op { OP_EQ, OP_NE, OP_LE, OP_GE, OP_LT, OP_GT, OP_AND, OP_GLOB, NR_OPS };

/* An operator comes before any that is a prefix of it. */
static const char * const ops[NR_OPS] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

/**
 * struct swguard_filter_parser - the state of one swguard_filter_parse()
 * @fields: the result
 * @at: the text that has not been parsed. After an error, it starts at the word that is wrong.
 * @negated: the comparison that is being parsed has to have its exits swapped
 * @depth: how many parentheses are open
 * @groups: the whole filter, and then each open parenthesis
 */
struct swguard_filter_parser {
	struct swguard_fields *fields;
	const char *at;
	bool negated;
	unsigned int depth;
	struct swguard_filter_group groups[DEPTH_MAX + 1];
};

/* If the text begins with the token, skip the token and any blank after it. */
static bool swguard_filter_take(struct swguard_filter_parser *parser, const char *token)
{
	size_t len = str_has_prefix(parser->at, token);

	parser->at = skip_spaces(parser->at + len);
	return len;
}

/* The kernel cuts a task's name short, so cut what it is compared with at the same place. */
static void swguard_filter_cut_like_comm(char *operand, bool is_glob)
{
	unsigned int left = TASK_COMM_LEN - 1;

	while (*operand && left) {
		left -= !is_glob || *operand != '*';
		operand += is_glob ? swguard_glob_skip(operand) - operand : 1;
	}
	memset(operand, 0, strlen(operand));
}

static const char *swguard_filter_parse_string(struct swguard_filter_parser *parser,
					       struct swguard_comparison *comparison,
					       enum swguard_op op)
{
	const char *text = parser->at + 1, *end;

	if (op != OP_EQ && op != OP_NE && op != OP_GLOB)
		return "a string is compared with ==, != or ~";
	end = *parser->at == '"' || *parser->at == '\'' ? strchr(text, *parser->at) : NULL;
	if (!end)
		return "the field is a string, so expected a value in quotes";
	/* As in the kernel's filters, a glob that begins with ! matches what the rest does not. */
	if (op == OP_NE || (op == OP_GLOB && *text == '!'))
		parser->negated ^= true;
	text += op == OP_GLOB && *text == '!';
	comparison->test = op == OP_GLOB ? SWGUARD_FITS_GLOB : SWGUARD_IS_TEXT;
	comparison->operand = swguard_fields_keep(parser->fields, text, end - text);
	if (parser->fields->fetches[comparison->field].base == SWGUARD_BASE_COMM)
		swguard_filter_cut_like_comm(parser->fields->strings + comparison->operand,
					     op == OP_GLOB);
	parser->at = skip_spaces(end + 1);
	return NULL;
}

/*
 * Read a number, extended to 64 bits as the field's value will be. The kernel's filters cut a
 * number down to the size of its field, so that "byte > 4096" means "byte > 0". We refuse that, but
 * let a hexadecimal number set the sign bit of a signed field.
 */
static const char *swguard_filter_parse_value(struct swguard_filter_parser *parser,
					      const struct swguard_fetch *fetch, u64 *value)
{
	bool is_signed = fetch->type == SWGUARD_TYPE_SIGNED, negative = *parser->at == '-';
	size_t len = swguard_word_length(parser->at + negative);
	unsigned int top_bit = 8 * fetch->size - 1;
	u64 largest = GENMASK_ULL(top_bit, 0);
	char digits[32] = "";

	if (len < sizeof(digits))
		memcpy(digits, parser->at + negative, len);
	if (kstrtou64(digits, 0, value))
		return "the field is a number, so expected a number of at most 64 bits";
	if (negative && !is_signed)
		return "the field is unsigned: give it a type such as s32";
	if (is_signed && (negative || tolower(digits[1]) != 'x'))
		largest = largest / 2 + negative;
	if (*value > largest)
		return "the field's type cannot hold this number";
	if (is_signed)
		*value = sign_extend64(negative ? -*value : *value, top_bit);
	parser->at = skip_spaces(parser->at + negative + len);
	return NULL;
}

static const char *swguard_filter_parse_number(struct swguard_filter_parser *parser,
					       struct swguard_comparison *comparison,
					       enum swguard_op op)
{
	const struct swguard_fetch *fetch = &parser->fields->fetches[comparison->field];
	u64 least = fetch->sign, value, low, high;
	const char *why, *word = parser->at;

	if (op == OP_GLOB)
		return "~ is for strings, and the field is a number";
	why = swguard_filter_parse_value(parser, fetch, &value);
	if (why)
		return why;
	/* "ret < 0" is meant to find errors, and would silently find none. */
	if (!least && !value && (op == OP_LT || op == OP_GE)) {
		parser->at = word;
		return "the field is unsigned, and so never below 0: give it a type such as s32";
	}
	/* != is "not ==", > is "not <=", < is "not >=", and & is "those bits are not 0". */
	parser->negated ^= op == OP_NE || op == OP_GT || op == OP_LT || op == OP_AND;
	low = (op == OP_LE || op == OP_GT ? least : value) & fetch->mask;
	high = (op == OP_GE || op == OP_LT ? least - 1 : value) & fetch->mask;
	comparison->test = SWGUARD_IN_RANGE;
	comparison->mask = op == OP_AND ? low : fetch->mask;
	comparison->operand = op == OP_AND ? 0 : low;
	comparison->span = high - low;
	comparison->base = fetch->depth ? SWGUARD_BASE_NONE : fetch->base;
	comparison->index = fetch->index;
	return NULL;
}

/* Parse FIELD OP VALUE into the next comparison. */
static const char *swguard_filter_parse_comparison(struct swguard_filter_parser *parser)
{
	struct swguard_fields *fields = parser->fields;
	struct swguard_comparison *comparison = &fields->comparisons[fields->nr_comparisons];
	size_t len = swguard_word_length(parser->at);
	int field = swguard_fields_find(fields, parser->at, len);
	enum swguard_op op = 0;

	if (field < 0)
		return "expected the name of a field, which FIELD=FETCH defines before the \"if\"";
	comparison->field = field;
	parser->at = skip_spaces(parser->at + len);
	if (str_has_prefix(parser->at, "&&"))
		return "a field alone is no condition: compare it, as in FIELD != 0";
	while (op < NR_OPS && !swguard_filter_take(parser, ops[op]))
		op++;
	if (op == NR_OPS)
		return "expected ==, !=, <, <=, >, >=, & or ~";
	fields->nr_comparisons++;
	if (fields->fetches[field].type == SWGUARD_TYPE_STRING)
		return swguard_filter_parse_string(parser, comparison, op);
	return swguard_filter_parse_number(parser, comparison, op);
}

/* Parse the !s and opening parentheses before a comparison. */
static const char *swguard_filter_parse_opening(struct swguard_filter_parser *parser)
{
	for (parser->negated = false; *parser->at == '!' || *parser->at == '(';) {
		if (swguard_filter_take(parser, "!")) {
			parser->negated ^= true;
			continue;
		}
		if (parser->depth == DEPTH_MAX)
			return "parentheses are nested at most 32 deep";
		swguard_filter_take(parser, "(");
		parser->groups[++parser->depth] =
			(struct swguard_filter_group){ .negated = parser->negated };
		parser->negated = false;
	}
	return NULL;
}

/* Returns the open exits of a whole group, given those of its last term. */
static struct swguard_open_exits swguard_filter_close(const struct swguard_filter_group *group,
						      struct swguard_open_exits last)
{
	last.if_true |= group->exits.if_true;
	last.if_false |= group->exits.if_false;
	if (group->negated)
		swap(last.if_true, last.if_false);
	return last;
}

static void swguard_filter_lead(struct swguard_fields *fields, unsigned long exits, u8 to)
{
	unsigned int bit;

	for_each_set_bit(bit, &exits, BITS_PER_LONG)
		fields->comparisons[bit / 2].exits[bit % 2] = to;
}

/* Parse the closing parentheses after the latest comparison, and then &&, || or the end. */
static const char *swguard_filter_parse_closing(struct swguard_filter_parser *parser, bool *done)
{
	struct swguard_fields *fields = parser->fields;
	unsigned int next = fields->nr_comparisons, first_bit = 2 * (next - 1);
	struct swguard_open_exits last = {
		.if_true = BIT(first_bit + !parser->negated),
		.if_false = BIT(first_bit + parser->negated),
	};
	struct swguard_filter_group *group;

	while (parser->depth && swguard_filter_take(parser, ")"))
		last = swguard_filter_close(&parser->groups[parser->depth--], last);
	group = &parser->groups[parser->depth];

	if (swguard_filter_take(parser, "&&")) {
		swguard_filter_lead(fields, last.if_true, next);
		group->exits.if_false |= last.if_false;
	} else if (swguard_filter_take(parser, "||")) {
		swguard_filter_lead(fields, last.if_false | group->exits.if_false, next);
		group->exits.if_false = 0;
		group->exits.if_true |= last.if_true;
	} else if (!*parser->at && !parser->depth) {
		last = swguard_filter_close(group, last);
		swguard_filter_lead(fields, last.if_true, SWGUARD_EXIT_PASS);
		swguard_filter_lead(fields, last.if_false, SWGUARD_EXIT_REJECT);
		*done = true;
	} else {
		if (parser->depth)
			return "expected &&, || or )";
		return *parser->at == ')' ? "no parenthesis is open" : "expected && or ||";
	}
	return NULL;
}

int swguard_filter_parse(struct swguard_fields *fields, const char **text, const char **cause)
{
	struct swguard_filter_parser parser = { .fields = fields, .at = skip_spaces(*text) };
	const char *why = NULL;
	bool done = false;

	while (!why && !done) {
		if (fields->nr_comparisons == SWGUARD_COMPARISONS_MAX)
			return swguard_fail_at(cause, -E2BIG, *text,
					       "a filter has at most 16 comparisons");
		why = swguard_filter_parse_opening(&parser) ?:
		      swguard_filter_parse_comparison(&parser) ?:
		      swguard_filter_parse_closing(&parser, &done);
		*text = parser.at;
	}
	return why ? swguard_fail_at(cause, -EINVAL, *text, why) : 0;
}
