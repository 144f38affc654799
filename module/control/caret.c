// SPDX-License-Identifier: GPL-2.0
/* Finding the wrong word in a line as its user wrote it. The parser works on a tidied copy. */

#include <linux/ctype.h>
#include <linux/string.h>

#include "control/caret.h"
#include "core/suite_exports.h"
#include "core/word.h"
#include "fields/parse.h"

static size_t swguard_caret_count_marks(const char *from, const char *to)
{
	size_t marks = 0;

	for (; from < to; from++)
		marks += !swguard_parse_is_blank(*from);
	return marks;
}

/* The parser removes only blanks, so as many other bytes precede the word in both copies. */
static size_t swguard_caret_by_count(const struct swguard_command *command, const char *line,
				     size_t len)
{
	size_t at = swguard_parse_bom_length(line, len), marks;

	if (command->wrong < command->tail)
		marks = command->wrong - command->clean;
	else
		marks = command->head_length +
			swguard_caret_count_marks(command->tail, command->wrong);
	for (; at < len && (marks || swguard_parse_is_blank(line[at])); at++)
		marks -= !swguard_parse_is_blank(line[at]);
	return at;
}

/* Look for the word after the line's first blank, and without any name that we have given it. */
static size_t swguard_caret_by_word(const char *word, const char *line, size_t len)
{
	size_t size = strcspn(word, " "), first = swguard_parse_bom_length(line, len), at;
	const char *equals = memchr(word, '=', size);

	if (equals && str_has_prefix(word, "arg")) {
		size -= equals + 1 - word;
		word = equals + 1;
	}
	while (first < len && swguard_parse_is_blank(line[first]))
		first++;
	for (at = first + 1; size && at + size <= len; at++)
		if (!swguard_is_word(line[at - 1]) && line[at - 1] != ':' &&
		    !memcmp(line + at, word, size))
			return at;
	return first;
}

/* For the line that @command was last given, whether or not that could be parsed. */
size_t swguard_caret_in_line(const struct swguard_command *command, const char *line, size_t len)
{
	if (!command->tidied)
		return command->wrong - line;
	if (command->translated)
		return swguard_caret_by_word(command->wrong, line, len);
	return swguard_caret_by_count(command, line, len);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_caret_in_line);

/* For the listing's line of a probe that could not be attached or removed. */
size_t swguard_caret_in_listing(const char *line, const struct swguard_probe *probe, int err,
				const char *cause)
{
	const char *target = line + strlen(probe->name) + strlen(probe->kind->name) + 2;
	const char *tail = line + strlen(line) - strlen(probe->target.tail), *argument = NULL;
	char word[sizeof("$arg255")];

	if (probe->removing || err == -EBUSY)
		return 0;
	if (probe->scope && str_has_prefix(cause, probe->scope->name))
		return swguard_fields_find_within(tail) + strlen("within ") - line;
	if (strstr(cause, "$arg")) {
		scnprintf(word, sizeof(word), "$arg%u", probe->target.needs.undeclared_args);
		argument = strstr(target, word) ?: strstr(target, "$arg");
	}
	return (argument ?: target) - line;
}
