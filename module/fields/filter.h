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
	const char *text = swguard_fetch_text(hit, value);

	if (unlikely(value->text.cut)) {
		text = swguard_fetch_whole(hit, comparison->field);
		if (!text)
			return -1;
	}
	if (comparison->test == SWGUARD_FITS_GLOB)
		return swguard_glob_match(operand, text);
	return !strcmp(operand, text);
}

static __always_inline bool swguard_filter_test_number(const struct swguard_comparison *comparison,
						       u64 number)
{
	return (number & comparison->mask) - comparison->operand <= comparison->span;
}

/*
 * Run a filter as far as it needs only registers, without a call or a slot. Returns the hit's
 * counter, as below; or SWGUARD_MISSED if the filter needs more than registers.
 */
static __always_inline enum swguard_counter
swguard_filter_registers(const struct swguard_probe *probe, const void *context, long value)
{
	const struct swguard_comparison *comparison = probe->filter;
	unsigned int next;
	u64 number;

	/* Nothing here changes. READ_ONCE() saves a rejected hit loads, and callers a register. */
	for (;;) {
		if (likely(comparison->base == SWGUARD_BASE_CONTEXT))
			number = swguard_fetch_from_context(context, comparison->index);
		else if (!swguard_fetch_register(READ_ONCE(comparison->base), comparison->index,
						 context, value, &number))
			return SWGUARD_MISSED;
		if (swguard_filter_test_number(comparison, number)) {
			if (likely(comparison->exits[1] == SWGUARD_EXIT_REJECT))
				return SWGUARD_FILTERED;
			next = READ_ONCE(comparison->exits[1]);
		} else {
			if (likely(comparison->exits[0] == SWGUARD_EXIT_REJECT))
				return SWGUARD_FILTERED;
			next = READ_ONCE(comparison->exits[0]);
		}
		if (next == SWGUARD_EXIT_PASS)
			return SWGUARD_ADMITTED;
		comparison = READ_ONCE(probe->filter) + next;
	}
}

/* Run all of a filter. Returns the hit's counter: SWGUARD_ADMITTED, _FILTERED or _MISSED. */
static __always_inline enum swguard_counter swguard_filter_run(const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	unsigned int next = 0;

	while (next < SWGUARD_EXIT_PASS) {
		const struct swguard_comparison *comparison = &fields->comparisons[next];
		const union swguard_value *value = &hit->values->of[comparison->field];
		int outcome;

		if (unlikely(!swguard_fetch_once(hit, fields, comparison->field)))
			return SWGUARD_MISSED;
		if (likely(comparison->test == SWGUARD_IN_RANGE))
			outcome = swguard_filter_test_number(comparison, value->number);
		else
			outcome = swguard_filter_test_text(hit, comparison);
		if (unlikely(outcome < 0))
			return SWGUARD_MISSED;
		next = comparison->exits[outcome];
	}
	return next == SWGUARD_EXIT_PASS ? SWGUARD_ADMITTED : SWGUARD_FILTERED;
}

#endif /* _SWGUARD_FIELDS_FILTER_H */
