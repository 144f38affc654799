/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matching a glob, in the syntax of the kernel's glob_match().
 *
 * On many kernels that function lets a class such as [!a] match the NUL that ends the text, and
 * then reads on. A filter's verdict would depend on whatever an earlier hit had left there. No
 * compile probe can find that fault, and a kernel without tracing may not have the function at all.
 */
#ifndef _SWGUARD_COMPAT_GLOB_H
#define _SWGUARD_COMPAT_GLOB_H

#include <linux/string.h>
#include <linux/types.h>

/* If the glob's first element, which is no *, fits @c, return the rest of the glob, else NULL. */
static __always_inline const char *swguard_glob_step(const char *glob, char c)
{
	if (*glob == '?')
		return glob + 1;
	if (*glob == '[') {
		bool negated = glob[1] == '!', found = false;
		const char *first = glob + 1 + negated, *at = first;

		/* A ] that comes first is a member. A [ that is never closed stands for itself. */
		while (*at && (*at != ']' || at == first)) {
			bool is_range = at[1] == '-' && at[2] && at[2] != ']';

			found |= (u8)c >= (u8)at[0] && (u8)c <= (u8)at[2 * is_range];
			at += 1 + 2 * is_range;
		}
		if (*at)
			return found != negated ? at + 1 : NULL;
	}
	glob += *glob == '\\';
	return *glob == c ? glob + 1 : NULL;
}

/* Returns what follows the glob's first element, whatever that fits. The glob is not empty. */
static inline const char *swguard_glob_skip(const char *glob)
{
	const char *first = glob + 1 + (glob[1] == '!');
	const char *close = *glob == '[' && *first ? strchr(first + 1, ']') : NULL;

	return close ? close + 1 : glob + 1 + (*glob == '\\' && glob[1]);
}

static __always_inline bool swguard_glob_match(const char *glob, const char *text)
{
	const char *after_star = NULL, *star_end = NULL;

	while (*text) {
		if (*glob == '*') {
			after_star = ++glob;
			star_end = text;
			if (!*glob)
				return true;
			continue;
		}
		glob = swguard_glob_step(glob, *text++);
		if (glob)
			continue;
		if (!after_star)
			return false;
		/* Only the latest * ever needs to take one more character. */
		glob = after_star;
		text = ++star_end;
	}
	while (*glob == '*')
		glob++;
	return !*glob;
}

#endif /* _SWGUARD_COMPAT_GLOB_H */
