/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PARSE_H
#define _SWGUARD_CONTROL_PARSE_H

#include <linux/ctype.h>

#include "control/scope.h"

#define SWGUARD_EVENT_NAME_TAKEN "a probe with fields cannot be named swguard: swguard_hit is taken"

enum swguard_verb {
	SWGUARD_NOTHING,	/* the line is blank or a comment */
	SWGUARD_ADD,
	SWGUARD_ADD_EACH,	/* add a probe for each match of a glob */
	SWGUARD_REMOVE,		/* -NAME */
	SWGUARD_REMOVE_EACH,	/* -GLOB */
};

/**
 * struct swguard_command - one line, parsed
 * @verb: what the line asks for
 * @name: the probe to add or remove, or the glob of SWGUARD_REMOVE_EACH
 * @named: the line of SWGUARD_ADD begins with NAME=
 * @kind: the kind, for SWGUARD_ADD and SWGUARD_ADD_EACH
 * @target: the target, for the same two. Its strings point into @clean and @pieces.
 * @within: for SWGUARD_ADD, the "within" in @tail
 * @tail: the text that follows the target, or "". It points into @clean.
 * @wrong: the word to blame for an error, of the parser or in carrying the line out. It points into
 *         @clean if @tidied, and else into the line.
 * @tidied: @clean has been filled in
 * @translated: the line was one of kprobe_events
 * @head_length: how much of @clean the part before @tail takes
 * @clean: the line in our own syntax, without its comment and needless blanks
 * @pieces: a copy of text that has to be cut up
 */
struct swguard_command {
	enum swguard_verb verb;
	char name[SWGUARD_NAME_MAX + 1];
	bool named;
	const struct swguard_kind *kind;
	struct swguard_target target;
	struct swguard_within within;
	char *tail;
	const char *wrong;
	bool tidied, translated;
	size_t head_length;
	char clean[SWGUARD_LINE_MAX + 2];	/* a translation that fills this is too long */
	char pieces[SWGUARD_LINE_MAX + 1];
};

static inline bool swguard_parse_is_blank(char c)
{
	return isascii(c) && isspace(c);
}

/* The length of the UTF-8 byte-order mark that the line begins with, or 0. */
static inline size_t swguard_parse_bom_length(const char *line, size_t len)
{
	return len >= 3 && !memcmp(line, "\xef\xbb\xbf", 3) ? 3 : 0;
}

/* Given the quote that is open before the character @c, or NUL, returns the one open after it. */
static inline char swguard_parse_quote(char quote, char c)
{
	if (quote)
		return c == quote ? '\0' : quote;
	return c == '"' || c == '\'' ? c : '\0';
}

int swguard_parse_line(struct swguard_command *command, const char *line, size_t len,
		       const char **cause);
int swguard_parse_list(char *line, size_t size, const char *name, const struct swguard_kind *kind,
		       const struct swguard_target *target);
int swguard_parse_name(char *name, const char *text, const char **cause);
int swguard_parse_default_name(char *name, const struct swguard_kind *kind,
			       const struct swguard_target *target, const char **cause);

#endif /* _SWGUARD_CONTROL_PARSE_H */
