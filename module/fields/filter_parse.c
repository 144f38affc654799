// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing a filter, which is spelled as in the kernel's Documentation/trace/events.rst.
 *
 * The result is a list of comparisons, each with two exits. When a comparison is parsed, we do not
 * know yet where its exits lead. So the parser carries sets of open exits, as bit masks, and fills
 * a set in when it meets the && or || that decides it. The parser does not recurse: it keeps two
 * such sets for each open parenthesis.
 */

#include "fields/comparison.h"
#include "fields/constant.h"
#include "fields/filter_parse.h"

/* Twice what the longest filter can need. */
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

/* An operator comes before any that is a prefix of it. */
static const char * const ops[SWGUARD_NR_OPS] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

/**
 * struct swguard_filter_parser - the state of one swguard_filter_parse()
 * @draft: has the text, and takes the result
 * @condition: the comparison that is being parsed
 * @depth: how many parentheses are open
 * @groups: the whole filter, and then each open parenthesis
 */
struct swguard_filter_parser {
	struct swguard_draft *draft;
	struct swguard_condition condition;
	unsigned int depth;
	struct swguard_filter_group groups[DEPTH_MAX + 1];
};

static bool swguard_filter_take(struct swguard_filter_parser *parser, const char *token)
{
	return swguard_draft_take(parser->draft, token);
}

static const char *swguard_filter_parse_op(struct swguard_filter_parser *parser)
{
	struct swguard_condition *condition = &parser->condition;

	condition->at = skip_spaces(parser->draft->at);
	if (swguard_draft_sees(parser->draft, "&&"))
		return "a field alone is no condition: compare it, as in FIELD != 0";
	for (condition->op = 0; condition->op < SWGUARD_NR_OPS; condition->op++)
		if (swguard_filter_take(parser, ops[condition->op]))
			return NULL;
	return "expected ==, !=, <, <=, >, >=, & or ~";
}

/* What the name of a level means depends on the other side, so that is parsed first. */
static const char *swguard_filter_parse_sides(struct swguard_filter_parser *parser)
{
	struct swguard_term *sides = parser->condition.sides;
	struct swguard_draft *draft = parser->draft;
	const char *start = draft->at, *end, *why;

	if (swguard_constant_level(swguard_draft_take_word(draft, ""), NULL) < 0 ||
	    swguard_filter_parse_op(parser)) {
		draft->at = start;
		return swguard_term_parse(draft, &sides[0], NULL) ?:
		       swguard_filter_parse_op(parser) ?:
		       swguard_term_parse(draft, &sides[1], &sides[0]);
	}
	why = swguard_term_parse(draft, &sides[1], NULL);
	end = draft->at;
	draft->at = start;
	why = why ?: swguard_term_parse(draft, &sides[0], &sides[1]);
	draft->at = end;
	return why;
}

/* Parse the !s and opening parentheses before a comparison. */
static const char *swguard_filter_parse_opening(struct swguard_filter_parser *parser)
{
	bool *negated = &parser->condition.negated;

	for (*negated = false;;) {
		if (swguard_filter_take(parser, "!")) {
			*negated ^= true;
			continue;
		}
		if (!swguard_draft_sees(parser->draft, "("))
			return NULL;
		if (parser->depth == DEPTH_MAX)
			return "parentheses are nested at most 32 deep";
		swguard_filter_take(parser, "(");
		parser->groups[++parser->depth] =
			(struct swguard_filter_group){ .negated = *negated };
		*negated = false;
	}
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

static void swguard_filter_lead(struct swguard_draft *draft, unsigned long exits, u8 to)
{
	unsigned int bit;

	for_each_set_bit(bit, &exits, BITS_PER_LONG)
		draft->comparisons[bit / 2].exits[bit % 2] = to;
}

/* Parse the closing parentheses after the latest comparison, and then &&, || or the end. */
static const char *swguard_filter_parse_closing(struct swguard_filter_parser *parser, bool *done)
{
	struct swguard_draft *draft = parser->draft;
	unsigned int next = draft->head.nr_comparisons, first_bit = 2 * (next - 1);
	struct swguard_open_exits last = {
		.if_true = BIT(first_bit + !parser->condition.negated),
		.if_false = BIT(first_bit + parser->condition.negated),
	};
	struct swguard_filter_group *group;

	while (parser->depth && swguard_filter_take(parser, ")"))
		last = swguard_filter_close(&parser->groups[parser->depth--], last);
	group = &parser->groups[parser->depth];

	if (swguard_filter_take(parser, "&&")) {
		swguard_filter_lead(draft, last.if_true, next);
		group->exits.if_false |= last.if_false;
	} else if (swguard_filter_take(parser, "||")) {
		swguard_filter_lead(draft, last.if_false | group->exits.if_false, next);
		group->exits.if_false = 0;
		group->exits.if_true |= last.if_true;
	} else if (!*draft->at && !parser->depth) {
		last = swguard_filter_close(group, last);
		swguard_filter_lead(draft, last.if_true, SWGUARD_EXIT_PASS);
		swguard_filter_lead(draft, last.if_false, SWGUARD_EXIT_REJECT);
		*done = true;
	} else {
		if (parser->depth)
			return "expected &&, || or )";
		if (swguard_draft_sees(draft, "within"))
			return "a \"within\" comes before the \"if\"";
		return swguard_draft_sees(draft, ")") ? "no parenthesis is open" :
							"expected && or ||";
	}
	return NULL;
}

const char *swguard_filter_parse(struct swguard_draft *draft)
{
	static struct swguard_filter_parser parser;	/* too large for the stack */
	const char *why = NULL;
	bool done = false;

	memset(&parser, 0, sizeof(parser));
	parser.draft = draft;
	while (!why && !done) {
		if (draft->head.nr_comparisons == SWGUARD_COMPARISONS_MAX)
			return swguard_draft_fail(draft, -E2BIG, skip_spaces(draft->at),
						  "a filter has at most 16 comparisons");
		why = swguard_filter_parse_opening(&parser) ?:
		      swguard_filter_parse_sides(&parser) ?:
		      swguard_comparison_add(draft, &parser.condition) ?:
		      swguard_filter_parse_closing(&parser, &done);
	}
	draft->wrong = draft->wrong ?: skip_spaces(draft->at);
	return why;
}
