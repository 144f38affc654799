// SPDX-License-Identifier: GPL-2.0
/* Comparing compiled fields, and giving them to a probe. */

#include "core/probe.h"
#include "core/suite_exports.h"
#include "fields/fields.h"

bool swguard_fields_have(const struct swguard_fields *fields, const char *name)
{
	unsigned int i;

	for (i = 0; i < fields->nr_fields; i++)
		if (!strcmp(swguard_fields_name(fields, i), name))
			return true;
	return false;
}

static size_t swguard_fields_whole_size(const struct swguard_fields *fields)
{
	const struct swguard_variant *variants = swguard_fields_variants(fields);
	const struct swguard_fields *last;
	size_t offset = 0, i;

	for (i = 0; i < fields->nr_variants; i++)
		offset = max(offset, variants[i].offset);
	last = (const void *)fields + offset;
	return offset + last->size;
}

/* Whether both do the same with every hit. */
bool swguard_fields_equal(const struct swguard_fields *a, const struct swguard_fields *b)
{
	size_t size = swguard_fields_whole_size(a);

	return size == swguard_fields_whole_size(b) && !memcmp(a, b, size);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_fields_equal);

/* Whether one trace event can serve both. */
bool swguard_fields_same_layout(const struct swguard_fields *a, const struct swguard_fields *b)
{
	unsigned int i;

	if (a->nr_fields != b->nr_fields || a->may_fault != b->may_fault)
		return false;
	for (i = 0; i < a->nr_fields; i++)
		if (memcmp(&a->fetches[i].column, &b->fetches[i].column,
			   sizeof(a->fetches->column)) ||
		    strcmp(swguard_fields_name(a, i), swguard_fields_name(b, i)))
			return false;
	return true;
}

/* The narrowest type that shows every value of both, or else x64. */
struct swguard_column swguard_column_merge(struct swguard_column a, struct swguard_column b)
{
	const struct swguard_column any = { SWGUARD_TYPE_HEX, sizeof(u64) };

	if (!memcmp(&a, &b, sizeof(a)))
		return a;
	if (a.type > b.type)
		swap(a, b);
	if (a.count || b.count || b.type > SWGUARD_TYPE_SIGNED)
		return any;
	if (a.type != b.type)
		a.size *= 2;
	b.size = max(a.size, b.size);
	return b.size > sizeof(u64) ? any : b;
}

/* See swguard_probe_set_fields(). */
void swguard_fields_give(struct swguard_probe *probe, const struct swguard_fields *fields)
{
	swguard_probe_set_fields(probe, fields,
				 fields->nr_comparisons ? swguard_fields_filter(fields) : NULL);
}
