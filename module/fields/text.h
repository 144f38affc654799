/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_TEXT_H
#define _SWGUARD_FIELDS_TEXT_H

#include "fields/values.h"

/*
 * Each of these copies from @addr to the scratch buffer of the hit's slot, sets @value, and returns
 * false after a fault. @limit is the size of a string's array, or 0. For an array of strings, bit 0
 * of @in_user is for the pointers, and bit 1 for the strings.
 */
bool swguard_text_fetch_string(const struct swguard_hit *hit, union swguard_value *value,
			       unsigned long addr, size_t limit, bool in_user);
bool swguard_text_fetch_bytes(const struct swguard_hit *hit, union swguard_value *value,
			      unsigned long addr, u64 len, bool in_user);
bool swguard_text_fetch_strings(const struct swguard_hit *hit, union swguard_value *value,
				unsigned long addr, unsigned int count, unsigned int in_user);

/* Complete @text, which has PATH_MAX bytes and the first @kept of the string at @addr. */
bool swguard_text_read_rest(char *text, size_t kept, unsigned long addr, size_t limit,
			    bool in_user);

#endif /* _SWGUARD_FIELDS_TEXT_H */
