/* SPDX-License-Identifier: GPL-2.0 */
/* Running a probe's filter on a hit. It fetches only the fields that decide the outcome. */
#ifndef _SWGUARD_FIELDS_FILTER_H
#define _SWGUARD_FIELDS_FILTER_H

#include "compat/glob.h"
#include "fields/fetch.h"

/* Returns the outcome of a test of a string, or -1 if that cannot be known. */
static __always_inline int swguard_filter_test_text(const struct swguard_hit *hit,
						    const struct swguard_comparison *comparison)
{
	const union swguard_value *value = &hit->values->of[comparison->field];
	const char *operand = hit->probe->fields->strings + comparison->operand;

	/* Earlier strings of this hit have left too little of the scratch buffer. */
	if (value->text.cut && value->text.len < SWGUARD_STRING_MAX)
		return -1;
	if (comparison->test == SWGUARD_FITS_GLOB)
		return swguard_glob_match(operand, swguard_fetch_text(hit, value));
	return !value->text.cut && !strcmp(operand, swguard_fetch_text(hit, value));
}

/* Returns the counter that the hit belongs in: SWGUARD_ADMITTED, _FILTERED or _MISSED. */
static __always_inline enum swguard_counter swguard_filter_run(const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	unsigned int next = fields->nr_comparisons ? 0 : SWGUARD_EXIT_PASS;

	while (next < SWGUARD_EXIT_PASS) {
		const struct swguard_comparison *comparison = &fields->comparisons[next];
		const union swguard_value *value = &hit->values->of[comparison->field];
		int outcome;

		if (unlikely(!swguard_fetch_once(hit, fields, comparison->field)))
			return SWGUARD_MISSED;
		if (likely(comparison->test == SWGUARD_IN_RANGE))
			outcome = value->number - comparison->operand <= comparison->span;
		else if (comparison->test == SWGUARD_HAS_BITS)
			outcome = !!(value->number & comparison->operand);
		else
			outcome = swguard_filter_test_text(hit, comparison);
		if (unlikely(outcome < 0))
			return SWGUARD_MISSED;
		next = comparison->exits[outcome];
	}
	return next == SWGUARD_EXIT_PASS ? SWGUARD_ADMITTED : SWGUARD_FILTERED;
}

#endif /* _SWGUARD_FIELDS_FILTER_H */
