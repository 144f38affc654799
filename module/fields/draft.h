/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fields while they are being compiled. The functions that fill a draft in return NULL, or why the
 * line is wrong. All of that runs under swguard_registry_mutex.
 */
#ifndef _SWGUARD_FIELDS_DRAFT_H
#define _SWGUARD_FIELDS_DRAFT_H

#include <linux/bitmap.h>

#include "core/cause.h"
#include "core/kind.h"
#include "core/target.h"
#include "fields/fields.h"
#include "types/signature.h"

/* A length for each field, and both sides of each comparison. */
#define SWGUARD_HIDDEN_MAX	(SWGUARD_FIELDS_MAX + 2 * SWGUARD_COMPARISONS_MAX)

static_assert(SWGUARD_FIELDS_MAX + SWGUARD_HIDDEN_MAX < SWGUARD_NO_FETCH);

/**
 * struct swguard_lookups - how to find the kernel's symbols. Each returns 0 or an errno.
 * @data: set *addr to the address of any symbol
 * @function: set the extent of the only function of a name; or, with no name, of that at *start
 */
struct swguard_lookups {
	int (*data)(const char *name, unsigned long *addr);
	int (*function)(const char *name, unsigned long *start, unsigned long *size);
};

/**
 * struct swguard_scope - what the names in a line mean
 * @kind: the probe's kind
 * @target: its target, whose tail is the text
 * @lookups: NULL if only the syntax is checked. Whatever would be looked up is then taken for
 *           right.
 * @signature: that of one callee. If it is NULL, the arguments and any missing symbol are taken for
 *             right, as they have to be while the probe waits for its module.
 * @callee: the name of that callee
 * @all_arguments: the fields that stand for $arg*, or NULL for none
 * @columns: if not NULL, the type that each field without a :TYPE has to have
 * @fatal: if not NULL, a name that the callee lacks is an error only at these offsets in the text
 */
struct swguard_scope {
	const struct swguard_kind *kind;
	const struct swguard_target *target;
	const struct swguard_lookups *lookups;
	const struct swguard_signature *signature;
	const char *callee, *all_arguments;
	const struct swguard_column *columns;
	const unsigned long *fatal;
};

/**
 * struct swguard_draft - the state of one compilation, and what it has found out
 * @scope: what the names mean
 * @at: the text that has not been parsed
 * @outer: while @at is in some other text, the place in the line which that stands for; or NULL
 * @wrong: after an error, the word to blame; or NULL for the start of the field or the comparison
 * @err: the errno for an error
 * @needs: what the hooks have to provide
 * @head: the counts and flags of the result
 * @nr_hidden: how many of @hidden are used
 * @strings_used: how much of @strings is used
 * @unknown: bit n is set if field n has no type of its own, because it cannot be fetched
 * @lacks_name: @note is about a name that the callee lacks
 * @lacks_more: the callee has the start of some fetch, which is wrong further on
 * @note: what the log should say about this callee, or ""
 * @lacking: the offsets in the text of the fetches and comparisons that cannot work
 * @spelled: where the FETCH[:TYPE] of each field is
 * @fields: the fields
 * @hidden: the other fetches
 * @comparisons: the filter. Here a quoted string's operand counts from @strings.
 * @strings: the fields' names and the quoted strings
 */
struct swguard_draft {
	struct swguard_scope scope;
	const char *at, *outer, *wrong;
	int err;
	struct swguard_needs needs;
	struct {
		u8 nr_fields, nr_comparisons, uses;
		bool may_fault;
		u16 all_arguments;
	} head;
	unsigned int nr_hidden, strings_used;
	u64 unknown;
	bool lacks_name, lacks_more;
	char note[SWGUARD_CAUSE_MAX];
	DECLARE_BITMAP(lacking, SWGUARD_LINE_MAX + 1);

	const char *spelled[SWGUARD_FIELDS_MAX];
	struct swguard_fetch fields[SWGUARD_FIELDS_MAX], hidden[SWGUARD_HIDDEN_MAX];
	struct swguard_comparison comparisons[SWGUARD_COMPARISONS_MAX];
	char strings[2 * SWGUARD_LINE_MAX];
};

/* There is one draft, which this empties. @scope is NULL for a typed probe. */
struct swguard_draft *swguard_draft_begin(const struct swguard_scope *scope);

/* Returns fields that are freed by kvfree(), or NULL. */
struct swguard_fields *swguard_draft_finish(const struct swguard_draft *draft);

/* Reading the text. Blanks may come before a token, and after it. */
bool swguard_draft_sees(const struct swguard_draft *draft, const char *token);
bool swguard_draft_take(struct swguard_draft *draft, const char *token);
struct swguard_name swguard_draft_take_word(struct swguard_draft *draft, const char *also);
bool swguard_draft_take_number(struct swguard_draft *draft, u64 *number);

/* Reporting. @start is that of a fetch or a comparison, and @at the word in it that is to blame. */
const char *swguard_draft_fail(struct swguard_draft *draft, int err, const char *at,
			       const char *why);
bool swguard_draft_is_fatal(const struct swguard_draft *draft, const char *start);
void swguard_draft_mark(struct swguard_draft *draft, const char *start);
const char *swguard_draft_lack(struct swguard_draft *draft, const char *start, const char *at,
			       const char *why);
void swguard_draft_note(struct swguard_draft *draft, const char *at, const char *what);

/* Filling in. */
bool swguard_draft_takes_name(const char *name);
const char *swguard_draft_keep(struct swguard_draft *draft, struct swguard_name text, u16 *offset);
int swguard_draft_find_field(const struct swguard_draft *draft, struct swguard_name name);
const char *swguard_draft_add_field(struct swguard_draft *draft, struct swguard_name name,
				    const struct swguard_fetch *fetch);
unsigned int swguard_draft_add_hidden(struct swguard_draft *draft,
				      const struct swguard_fetch *fetch);
unsigned int swguard_draft_add_compared(struct swguard_draft *draft,
					const struct swguard_fetch *fetch);

#endif /* _SWGUARD_FIELDS_DRAFT_H */
