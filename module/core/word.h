/* SPDX-License-Identifier: GPL-2.0 */
/* The characters of the names in a line: those of probes, modules and fields. */
#ifndef _SWGUARD_CORE_WORD_H
#define _SWGUARD_CORE_WORD_H

#include <linux/ctype.h>
#include <linux/types.h>

/* Whether c can be part of a C identifier. The kernel's isalnum() also takes Latin-1 letters. */
static inline bool swguard_is_word(char c)
{
	return c == '_' || (isascii(c) && isalnum(c));
}

/* How many such characters the text begins with. */
static inline size_t swguard_word_length(const char *text)
{
	size_t len = 0;

	while (swguard_is_word(text[len]))
		len++;
	return len;
}

#endif /* _SWGUARD_CORE_WORD_H */
