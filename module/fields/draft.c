// SPDX-License-Identifier: GPL-2.0
/* The draft of a probe's fields: its text, its errors, and packing it into the form for hits. */

#include <linux/mm.h>
#include <linux/slab.h>

#include "core/suite_exports.h"
#include "core/word.h"
#include "fields/draft.h"
#include "fields/entry.h"

struct swguard_draft *swguard_draft_begin(const struct swguard_scope *scope)
{
	static struct swguard_draft draft;

	memset(&draft, 0, offsetof(struct swguard_draft, spelled));
	if (scope) {
		draft.scope = *scope;
		draft.at = scope->target->tail;
	}
	draft.err = -EINVAL;
	draft.strings_used = 1;		/* offset 0 stays the empty string */
	return &draft;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_draft_begin);

bool swguard_draft_sees(const struct swguard_draft *draft, const char *token)
{
	return str_has_prefix(skip_spaces(draft->at), token);
}

bool swguard_draft_take(struct swguard_draft *draft, const char *token)
{
	if (!swguard_draft_sees(draft, token))
		return false;
	draft->at = skip_spaces(draft->at) + strlen(token);
	return true;
}

/* Take any characters of an identifier, and of @also. */
struct swguard_name swguard_draft_take_word(struct swguard_draft *draft, const char *also)
{
	const char *start = skip_spaces(draft->at), *end = start;

	while (swguard_is_word(*end) || (*end && strchr(also, *end)))
		end++;
	draft->at = end;
	return (struct swguard_name){ start, end - start };
}

/* Take a word, and return whether it is a decimal, octal or 0x number. */
bool swguard_draft_take_number(struct swguard_draft *draft, u64 *number)
{
	struct swguard_name word = swguard_draft_take_word(draft, "");
	char digits[32] = "";

	if (word.len < sizeof(digits))
		memcpy(digits, word.text, word.len);
	return !kstrtou64(digits, 0, number);
}

static size_t swguard_draft_offset(const struct swguard_draft *draft, const char *at)
{
	return (draft->outer ?: at) - draft->scope.target->tail;
}

/* @at may be NULL. */
const char *swguard_draft_fail(struct swguard_draft *draft, int err, const char *at,
			       const char *why)
{
	draft->err = err;
	draft->wrong = draft->outer ?: at;
	return why;
}

bool swguard_draft_is_fatal(const struct swguard_draft *draft, const char *start)
{
	return !draft->scope.fatal ||
	       test_bit(swguard_draft_offset(draft, start), draft->scope.fatal);
}

void swguard_draft_mark(struct swguard_draft *draft, const char *start)
{
	__set_bit(swguard_draft_offset(draft, start), draft->lacking);
}

/* Keep the first thing that the log should say. */
void swguard_draft_note(struct swguard_draft *draft, const char *at, const char *what)
{
	const char *note;

	if (*draft->note)
		return;
	swguard_fail_at(&note, 0, draft->outer ?: at, what);
	strscpy(draft->note, note, sizeof(draft->note));
}

/* Something is wrong for this callee, though maybe not for another. Returns NULL unless fatal. */
const char *swguard_draft_lack(struct swguard_draft *draft, const char *start, const char *at,
			       const char *why)
{
	if (swguard_draft_is_fatal(draft, start))
		return swguard_draft_fail(draft, -EINVAL, at, why);
	swguard_draft_mark(draft, start);
	draft->lacks_more |= at != start;
	if (!draft->lacks_name)
		*draft->note = '\0';
	draft->lacks_name = true;
	swguard_draft_note(draft, at, why);
	return NULL;
}

const char *swguard_draft_keep(struct swguard_draft *draft, struct swguard_name text, u16 *offset)
{
	if (text.len >= sizeof(draft->strings) - draft->strings_used)
		return swguard_draft_fail(draft, -E2BIG, NULL, "the line has too much text");
	*offset = draft->strings_used;
	memcpy(draft->strings + *offset, text.text, text.len);
	draft->strings[*offset + text.len] = '\0';
	draft->strings_used += text.len + 1;
	return NULL;
}

/* Whether an argument's name can be that of a field too. */
bool swguard_draft_takes_name(const char *name)
{
	size_t len = swguard_word_length(name);

	return len && len <= SWGUARD_FIELD_NAME_MAX && !name[len] &&
	       !swguard_entry_reserves_name(name);
}

/* Returns the index of the field, or -1. */
int swguard_draft_find_field(const struct swguard_draft *draft, struct swguard_name name)
{
	int i;

	for (i = 0; i < draft->head.nr_fields; i++)
		if (swguard_name_is(name, draft->strings + draft->fields[i].name))
			return i;
	return -1;
}

static size_t swguard_draft_array_bytes(const struct swguard_draft *draft)
{
	size_t bytes = 0, i;

	for (i = 0; i < draft->head.nr_fields; i++)
		bytes += draft->fields[i].column.size * draft->fields[i].column.count;
	return bytes;
}

/* There is room for one more field. */
const char *swguard_draft_add_field(struct swguard_draft *draft, struct swguard_name name,
				    const struct swguard_fetch *fetch)
{
	struct swguard_fetch *field = &draft->fields[draft->head.nr_fields];
	const char *why;

	if (!name.len || swguard_word_length(name.text) < name.len || isdigit(*name.text))
		return "a field's name is a C identifier";
	if (name.len > SWGUARD_FIELD_NAME_MAX)
		return "a field's name has at most 32 characters";
	if (swguard_draft_find_field(draft, name) >= 0)
		return swguard_cause("another field is named %.*s", (int)name.len, name.text);
	memcpy(field, fetch, sizeof(*field));
	why = swguard_draft_keep(draft, name, &field->name);
	if (why)
		return why;
	if (swguard_entry_reserves_name(draft->strings + field->name))
		return "the trace event needs this name for a field of its own";
	draft->head.nr_fields++;
	if (swguard_draft_array_bytes(draft) > SWGUARD_ARRAY_BYTES_MAX)
		return swguard_draft_fail(draft, -E2BIG, NULL,
					  "the arrays of a probe have at most 512 bytes");
	return NULL;
}

/* Returns the index among the hidden fetches. */
unsigned int swguard_draft_add_hidden(struct swguard_draft *draft,
				      const struct swguard_fetch *fetch)
{
	memcpy(&draft->hidden[draft->nr_hidden], fetch, sizeof(*fetch));
	return draft->nr_hidden++;
}

/* All fields have been added. Returns the index of one that reads the same, or of a hidden one. */
unsigned int swguard_draft_add_compared(struct swguard_draft *draft,
					const struct swguard_fetch *fetch)
{
	unsigned int i;

	for (i = 0; i < draft->head.nr_fields; i++)
		if (swguard_fetches_read_the_same(&draft->fields[i], fetch))
			return i;
	return i + swguard_draft_add_hidden(draft, fetch);
}

/* A shortcut has only the comparison, so make the offset of each quoted string count from it. */
static void swguard_draft_link_filter(struct swguard_fields *fields)
{
	struct swguard_comparison *comparison = swguard_fields_filter(fields);
	unsigned int left;

	for (left = fields->nr_comparisons; left; left--, comparison++)
		if (comparison->test >= SWGUARD_IS_TEXT)
			comparison->operand = swguard_fields_string(fields, comparison->operand) -
					      (const char *)comparison;
}

struct swguard_fields *swguard_draft_finish(const struct swguard_draft *draft)
{
	size_t nr_fields = draft->head.nr_fields, nr_comparisons = draft->head.nr_comparisons;
	struct swguard_fields *fields;
	size_t comparisons = struct_size(fields, fetches, nr_fields + draft->nr_hidden);
	size_t strings = comparisons + nr_comparisons * sizeof(*draft->comparisons);
	size_t size = ALIGN(strings + draft->strings_used, sizeof(u64));

	fields = kvzalloc(size, GFP_KERNEL);
	if (!fields)
		return NULL;
	fields->nr_fields = nr_fields;
	fields->nr_comparisons = nr_comparisons;
	fields->uses = draft->head.uses;
	fields->may_fault = draft->head.may_fault;
	fields->all_arguments = draft->head.all_arguments;
	fields->comparisons = comparisons;
	fields->strings = strings;
	fields->size = size;
	memcpy(fields->fetches, draft->fields, nr_fields * sizeof(*draft->fields));
	memcpy(fields->fetches + nr_fields, draft->hidden,
	       draft->nr_hidden * sizeof(*draft->hidden));
	memcpy(swguard_fields_filter(fields), draft->comparisons, strings - comparisons);
	memcpy((void *)fields + strings, draft->strings, draft->strings_used);
	swguard_draft_link_filter(fields);
	swguard_entry_lay_out(fields);
	return fields;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_draft_finish);
