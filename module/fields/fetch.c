// SPDX-License-Identifier: GPL-2.0
/* Fetching the fields of a hit: from the base, through each step, to a number or to text.c. */

#include <linux/kallsyms.h>
#include <linux/limits.h>
#include <linux/pid_namespace.h>
#include <linux/swab.h>

#include "core/percpu.h"
#include "fields/fetch.h"
#include "fields/text.h"

struct swguard_values __percpu *swguard_all_values;

/* For each side of a comparison, PATH_MAX bytes for each level; once a probe has needed them. */
static char __percpu *whole_strings[2];

static_assert(KSYM_SYMBOL_LEN <= PATH_MAX);

static __always_inline char *swguard_fetch_side(const struct swguard_hit *hit, bool side)
{
	return raw_cpu_ptr(whole_strings[side]) + hit->level * PATH_MAX;
}

void __hit_path swguard_fetch_pick_variant(struct swguard_hit *hit)
{
	const struct swguard_variant *variants = swguard_fields_variants(hit->fields);
	unsigned long callee = hit->probe->kind->callee(hit);
	size_t low = 0, high = hit->fields->nr_variants;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (callee < variants[middle].first) {
			high = middle;
		} else if (callee > variants[middle].last) {
			low = middle + 1;
		} else {
			hit->fields = (const void *)hit->fields + variants[middle].offset;
			return;
		}
	}
}

/* A task that has been reaped can still run for a moment, and has no namespace. */
static __always_inline bool swguard_fetch_virtual_id(enum pid_type type, u64 *number)
{
	struct pid_namespace *own = task_active_pid_ns(current);

	*number = own ? __task_pid_nr_ns(current, type, own) : 0;
	return own;
}

static noinline bool __hit_path swguard_fetch_other_base(const struct swguard_hit *hit,
							 const struct swguard_fetch *fetch,
							 u64 *number)
{
	const struct swguard_kind *kind = hit->probe->kind;

	if (fetch->base == SWGUARD_BASE_ARG)
		*number = kind->argument(hit, fetch->index);
	else if (fetch->base == SWGUARD_BASE_DURATION)
		return kind->duration(hit, number);
	else if (fetch->base == SWGUARD_BASE_FUNCTION)
		*number = kind->function(hit);
	else if (fetch->base == SWGUARD_BASE_CALLER)
		*number = kind->caller(hit);
	else if (fetch->base == SWGUARD_BASE_STACK)
		*number = kind->stack(hit);
	else if (fetch->base == SWGUARD_BASE_CALL_NUMBER)
		*number = (int)syscall_get_nr(current, swguard_hit_regs(hit));
	else if (fetch->base == SWGUARD_BASE_TEXT)
		*number = (unsigned long)swguard_fields_string(hit->fields, fetch->index);
	else
		return swguard_fetch_virtual_id(fetch->index, number);
	return true;
}

/* Turn what has been read into the number that the fetch means. */
static __always_inline u64 swguard_fetch_finish(const struct swguard_fetch *fetch, u64 number)
{
	number >>= fetch->shift;
	if (unlikely(fetch->swap))
		number = swab64(number) >> (64 - 8 * fetch->swap);
	return swguard_fetch_narrow(fetch, number);
}

/* Set *number to what the fetch finds; or, if its form needs an address, to that. */
static __always_inline bool swguard_fetch_follow_inline(const struct swguard_hit *hit,
							const struct swguard_fetch *fetch,
							u64 *number)
{
	const s32 *offset = fetch->offsets;
	unsigned int left = fetch->depth, in_user = fetch->in_user;

	if (likely(fetch->base <= SWGUARD_BASE_LEVEL) ?
	    !swguard_fetch_plain_base(fetch->base, fetch->index, hit->level, hit->context,
				      hit->value, number) :
	    !swguard_fetch_other_base(hit, fetch, number))
		return false;
	*number += fetch->constant;
	for (; left > 1; left--, in_user >>= 1)
		if (!swguard_read_number(number, *number + *offset++, sizeof(long), in_user & 1))
			return false;
	if (left) {
		*number = (unsigned long)(*number + *offset);
		if (fetch->form > SWGUARD_FORM_CHAR)
			return true;
		if (!swguard_read_number(number, *number, fetch->width, in_user & 1))
			return false;
	}
	*number = swguard_fetch_finish(fetch, *number);
	return true;
}

static noinline bool __hit_path swguard_fetch_follow(const struct swguard_hit *hit,
						     const struct swguard_fetch *fetch, u64 *number)
{
	return swguard_fetch_follow_inline(hit, fetch, number);
}

static __always_inline bool swguard_fetch_ends_in_user(const struct swguard_fetch *fetch)
{
	return fetch->in_user & BIT(fetch->depth - 1);
}

static __always_inline bool swguard_fetch_numbers(struct swguard_values *values,
						  const struct swguard_fetch *fetch,
						  union swguard_value *value)
{
	unsigned long addr = value->number;
	unsigned int i;

	value->number = values->arrays_used;
	for (i = 0; i < fetch->length; i++, values->arrays_used += fetch->column.size) {
		if (!swguard_read_number(&values->hidden.number, addr + i * fetch->width,
					 fetch->width, swguard_fetch_ends_in_user(fetch)))
			return false;
		swguard_number_store(values->arrays + values->arrays_used, fetch->column.size,
				     swguard_fetch_finish(fetch, values->hidden.number));
	}
	return true;
}

/* A negative length, such as an error in $retval, is no bytes. */
static __always_inline bool swguard_fetch_bytes(const struct swguard_hit *hit,
						const struct swguard_fetch *fetch,
						union swguard_value *value)
{
	const struct swguard_fetch *length =
		&hit->fields->fetches[hit->fields->nr_fields + fetch->length];
	u64 *len = &hit->values->hidden.number;

	return swguard_fetch_follow(hit, length, len) &&
	       swguard_text_fetch_bytes(hit, value, value->number,
					length->sign && (s64)*len < 0 ? 0 : *len,
					swguard_fetch_ends_in_user(fetch));
}

/* Fetch any field but a number or a string. @value has the result of swguard_fetch_follow(). */
static noinline bool __hit_path swguard_fetch_rare(const struct swguard_hit *hit,
						   const struct swguard_fetch *fetch,
						   union swguard_value *value)
{
	unsigned long addr = value->number;

	switch (fetch->form) {
	case SWGUARD_FORM_CHAR:
		hit->values->needs_marks = true;	/* entry.c makes the text */
		return true;
	case SWGUARD_FORM_SYMSTR:
		hit->values->whole[0] = 0;
		sprint_symbol(swguard_fetch_side(hit, 0), addr);
		addr = (unsigned long)swguard_fetch_side(hit, 0);
		return swguard_text_fetch_string(hit, value, addr, 0, false);
	case SWGUARD_FORM_BYTES:
		return swguard_fetch_bytes(hit, fetch, value);
	case SWGUARD_FORM_NUMBERS:
		return swguard_fetch_numbers(hit->values, fetch, value);
	case SWGUARD_FORM_CHARS:
		return swguard_text_fetch_bytes(hit, value, addr, fetch->length,
						swguard_fetch_ends_in_user(fetch));
	default:
		return swguard_text_fetch_strings(hit, value, addr, fetch->length,
						  fetch->in_user >> (fetch->depth - 1));
	}
}

static __always_inline bool swguard_fetch_into(const struct swguard_hit *hit,
					       const struct swguard_fetch *fetch,
					       unsigned long field)
{
	union swguard_value *value = &hit->values->of[field];

	if (unlikely(!swguard_fetch_follow_inline(hit, fetch, &value->number)))
		return false;
	if (fetch->form == SWGUARD_FORM_NUMBER)
		return true;
	hit->values->rest[field] = value->number;
	if (unlikely(fetch->form != SWGUARD_FORM_STRING))
		return swguard_fetch_rare(hit, fetch, value);
	return swguard_text_fetch_string(hit, value, value->number, fetch->length,
					 swguard_fetch_ends_in_user(fetch));
}

noinline void __hit_path swguard_fetch_field(const struct swguard_hit *hit,
					     const struct swguard_fetch *fetch, unsigned long field)
{
	hit->values->fetched |= BIT_ULL(field);
	if (likely(swguard_fetch_into(hit, fetch, field)))
		return;
	hit->values->faults |= BIT_ULL(field);
	hit->values->of[field].number = 0;
}

static __always_inline bool swguard_fetch_succeeds(const struct swguard_hit *hit,
						   unsigned int field)
{
	swguard_fetch_once(hit, &hit->fields->fetches[field], field);
	return !(hit->values->faults & BIT_ULL(field));
}

/* For a filter. Returns false after a fault. */
bool __hit_path swguard_fetch_number(const struct swguard_hit *hit, unsigned int index, u64 *number)
{
	if (index >= hit->fields->nr_fields)
		return swguard_fetch_follow(hit, &hit->fields->fetches[index], number);
	if (!swguard_fetch_succeeds(hit, index))
		return false;
	*number = hit->values->of[index].number;
	return true;
}

/*
 * For a filter: returns all of a string, or NULL if it faults or does not fit in PATH_MAX. The
 * start of a field is not read again, so that it stays what the trace event will show. A call for
 * side 1 can overwrite the string of side 0.
 */
__hit_path const char *swguard_fetch_whole(const struct swguard_hit *hit, unsigned int index,
					   bool side)
{
	const struct swguard_fetch *fetch = &hit->fields->fetches[index];
	struct swguard_values *values = hit->values;
	bool is_field = index < hit->fields->nr_fields;
	char *text = swguard_fetch_side(hit, side);
	size_t kept = 0;

	if (is_field && !swguard_fetch_succeeds(hit, index))
		return NULL;
	if (is_field && likely(!values->of[index].text.cut))
		return swguard_value_text(hit, &values->of[index]);
	if (values->whole[side] == index + 1)
		return text;

	values->whole[side] = 0;
	if (is_field) {
		kept = values->of[index].text.len;
		memcpy(text, swguard_value_text(hit, &values->of[index]), kept);
		values->hidden.number = values->rest[index];
	} else if (!swguard_fetch_follow(hit, fetch, &values->hidden.number)) {
		return NULL;
	}
	if (fetch->form == SWGUARD_FORM_SYMSTR)
		sprint_symbol(text, values->hidden.number);
	else if (!swguard_text_read_rest(text, kept, values->hidden.number, fetch->length,
					 swguard_fetch_ends_in_user(fetch)))
		return NULL;
	values->whole[side] = index + 1;
	return text;
}

/* How many of whole_strings[] the hits of these fields use. */
static unsigned int swguard_fetch_count_sides(const struct swguard_fields *fields)
{
	const struct swguard_comparison *filter = swguard_fields_filter(fields);
	unsigned int sides = 0, i;

	for (i = 0; i < fields->nr_fields; i++)
		sides |= fields->fetches[i].form == SWGUARD_FORM_SYMSTR;
	for (i = 0; i < fields->nr_comparisons; i++)
		if (filter[i].test >= SWGUARD_IS_TEXT)
			sides = max(sides, filter[i].fetches[1] == SWGUARD_NO_FETCH ? 1U : 2U);
	return sides;
}

int swguard_fetch_prepare(const struct swguard_fields *fields)
{
	const struct swguard_variant *variants = swguard_fields_variants(fields);
	unsigned int sides = swguard_fetch_count_sides(fields), i;

	for (i = 0; i < fields->nr_variants; i++)
		sides = max(sides, swguard_fetch_count_sides((void *)fields + variants[i].offset));
	if (!swguard_all_values)
		swguard_all_values =
			swguard_alloc_percpu(SWGUARD_NR_LEVELS * sizeof(*swguard_all_values));
	for (i = 0; i < sides; i++) {
		if (!whole_strings[i])
			whole_strings[i] = swguard_alloc_percpu(SWGUARD_NR_LEVELS * PATH_MAX);
		if (!whole_strings[i])
			return -ENOMEM;
	}
	return swguard_all_values ? 0 : -ENOMEM;
}

void swguard_fetch_uninit(void)
{
	free_percpu(whole_strings[1]);
	free_percpu(whole_strings[0]);
	free_percpu(swguard_all_values);
}
