/* SPDX-License-Identifier: GPL-2.0 */
/* Making any bytes safe to show: as valid UTF-8, with no control code. */
#ifndef _SWGUARD_CORE_ESCAPE_H
#define _SWGUARD_CORE_ESCAPE_H

#include <linux/types.h>

/* The most bytes that one character or one escape takes. */
#define SWGUARD_ESCAPE_MAX	4

/*
 * Returns the length of the UTF-8 character that begins the text, or 0 if none does, or if it is
 * one of the control codes U+0080 to U+009F. The result is above @left if the text ends inside it.
 */
static __always_inline size_t swguard_utf8_length(const u8 *text, size_t left)
{
	u8 c = text[0];
	/* The second byte rules out overlong forms, surrogates, and what lies past U+10FFFF. */
	u8 low = c == 0xc2 || c == 0xe0 ? 0xa0 : c == 0xf0 ? 0x90 : 0x80;
	u8 high = c == 0xed ? 0x9f : c == 0xf4 ? 0x8f : 0xbf;
	size_t len = c < 0xe0 ? 2 : c < 0xf0 ? 3 : 4, i;

	if (c < 0xc2 || c > 0xf4)
		return c < 0x80;
	for (i = 1; i < len && i < left; i++, low = 0x80, high = 0xbf)
		if (text[i] < low || text[i] > high)
			return 0;
	return len;
}

/*
 * Put the first character of the text in @to, or \xHH for its first byte if that is a control code
 * or not UTF-8. Returns how many bytes that makes, and sets *taken to how many it stands for.
 */
static __always_inline size_t swguard_escape(char to[SWGUARD_ESCAPE_MAX], const u8 *text,
					     size_t left, size_t *taken)
{
	static const char digits[] = "0123456789abcdef";
	size_t len = swguard_utf8_length(text, left), i;

	if (len && len <= left && *text >= ' ' && *text != 0x7f) {
		for (i = 0; i < len; i++)
			to[i] = text[i];
		*taken = len;
		return len;
	}
	to[0] = '\\';
	to[1] = 'x';
	to[2] = digits[*text >> 4];
	to[3] = digits[*text & 0xf];
	*taken = 1;
	return 4;
}

#endif /* _SWGUARD_CORE_ESCAPE_H */
