/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of syntax that the targets of several kinds share. */
#ifndef _SWGUARD_SOURCES_SYNTAX_H
#define _SWGUARD_SOURCES_SYNTAX_H

#include <linux/string.h>

#include "core/target.h"

static inline bool swguard_syntax_is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

/* Whether the target covers the functions that match in any module, whenever that is loaded. */
static inline bool swguard_syntax_is_open_glob(const struct swguard_target *target)
{
	return !*target->module && swguard_syntax_is_glob(target->symbol);
}

int swguard_syntax_number(const char *text, long *number);
int swguard_syntax_functions(struct swguard_target *target, char *text, const char **cause);
int swguard_syntax_module(struct swguard_target *target, char **text, const char **cause);

#endif /* _SWGUARD_SOURCES_SYNTAX_H */
