/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PARSE_H
#define _SWGUARD_CONTROL_PARSE_H

#include "core/probe.h"

/**
 * enum swguard_verb - what a line asks for
 * @SWGUARD_NOTHING: nothing; the line is blank or a comment
 * @SWGUARD_ADD: add one probe
 * @SWGUARD_ADD_EACH: add a probe for each match of a glob
 * @SWGUARD_REMOVE: "-NAME"
 * @SWGUARD_REMOVE_ALL: "-*"
 */
enum swguard_verb {
	SWGUARD_NOTHING, SWGUARD_ADD, SWGUARD_ADD_EACH, SWGUARD_REMOVE, SWGUARD_REMOVE_ALL
};

/**
 * struct swguard_command - one line, parsed
 * @verb: what the line asks for
 * @name: the probe to add or remove, for SWGUARD_ADD and SWGUARD_REMOVE
 * @kind: the kind, for SWGUARD_ADD and SWGUARD_ADD_EACH
 * @target: the target, for the same two. Its strings point into @clean and @pieces.
 * @clean: the line without its blanks and comment
 * @pieces: a copy of the target's text, which the kind's parse() cuts up
 */
struct swguard_command {
	enum swguard_verb verb;
	char name[SWGUARD_NAME_MAX + 1];
	const struct swguard_kind *kind;
	struct swguard_target target;
	char clean[SWGUARD_LINE_MAX + 1];
	char pieces[SWGUARD_LINE_MAX + 1];
};

int swguard_parse_line(struct swguard_command *command, const char *line, size_t len,
		       const char **cause);
int swguard_parse_name(char *name, const char *text, const char **cause);

#endif /* _SWGUARD_CONTROL_PARSE_H */
