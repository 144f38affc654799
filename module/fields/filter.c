// SPDX-License-Identifier: GPL-2.0
/* Running all of a filter. Each test returns its outcome, or -1 if a fetch has failed. */

#include "compat/glob.h"
#include "fields/filter.h"

static __always_inline int swguard_filter_test_text(const struct swguard_hit *hit,
						    const struct swguard_comparison *comparison)
{
	const char *other = (const char *)comparison + comparison->operand, *text;

	if (comparison->fetches[1] != SWGUARD_NO_FETCH)
		other = swguard_fetch_whole(hit, comparison->fetches[1], 1);
	text = other ? swguard_fetch_whole(hit, comparison->fetches[0], 0) : NULL;
	if (!text)
		return -1;
	if (comparison->test == SWGUARD_FITS_GLOB)
		return swguard_glob_match(other, text);
	return !strcmp(other, text);
}

/* Two numbers are compared by their values: unlike in C, -1 is less than any unsigned number. */
static __always_inline int swguard_filter_test_number(const struct swguard_hit *hit,
						      const struct swguard_comparison *comparison)
{
	u64 *found = &hit->values->hidden.number, left, right;
	bool left_is_negative, right_is_negative;

	if (!swguard_fetch_number(hit, comparison->fetches[0], found))
		return -1;
	if (comparison->test == SWGUARD_IN_RANGE)
		return swguard_filter_in_range(comparison, *found << comparison->shift);
	left = *found & comparison->mask;
	if (!swguard_fetch_number(hit, comparison->fetches[1], found))
		return -1;
	right = *found & comparison->span;
	if (comparison->test == SWGUARD_SHARES_BITS)
		return !!(left & right);

	left_is_negative = comparison->is_signed[0] && (s64)left < 0;
	right_is_negative = comparison->is_signed[1] && (s64)right < 0;
	if (left_is_negative != right_is_negative)
		return comparison->test == SWGUARD_IS_LESS && left_is_negative;
	return comparison->test == SWGUARD_IS_LESS ? left < right : left == right;
}

enum swguard_counter __hit_path swguard_filter_run(struct swguard_hit *hit)
{
	const struct swguard_comparison *filter;
	unsigned int next = 0;
	int outcome;

	swguard_fetch_begin(hit);
	filter = swguard_fields_filter(hit->fields);
	while (next < SWGUARD_EXIT_PASS) {
		if (filter[next].test >= SWGUARD_IS_TEXT)
			outcome = swguard_filter_test_text(hit, &filter[next]);
		else
			outcome = swguard_filter_test_number(hit, &filter[next]);
		if (unlikely(outcome < 0))
			return SWGUARD_MISSED;
		next = filter[next].exits[outcome];
	}
	return next == SWGUARD_EXIT_PASS ? SWGUARD_ADMITTED : SWGUARD_FILTERED;
}
