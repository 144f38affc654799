/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PARSE_H
#define _SWGUARD_CONTROL_PARSE_H

#include "core/probe.h"

enum swguard_verb {
	SWGUARD_NOTHING, SWGUARD_ADD, SWGUARD_ADD_EACH, SWGUARD_REMOVE, SWGUARD_REMOVE_ALL
};

/* One line, understood. The target points into the buffers that follow it. */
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
int swguard_parse_number(const char *text, long *number);
int swguard_parse_module(struct swguard_target *target, char **text, const char **cause);

static inline bool swguard_parse_is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

#endif /* _SWGUARD_CONTROL_PARSE_H */
