// SPDX-License-Identifier: GPL-2.0
/* The fields of a typed probe, which are members of the data that a module emits. */

#include <linux/err.h>
#include <linux/log2.h>

#include "core/cause.h"
#include "core/record.h"
#include "fields/draft.h"
#include "fields/fetch.h"
#include "fields/typed.h"

/* Returns NULL, or why the member's type or size is wrong. */
static const char *swguard_typed_set_type(struct swguard_column *column,
					  const struct swguard_field *member)
{
	switch (member->type) {
	case SWGUARD_FIELD_TEXT:
		column->type = SWGUARD_TYPE_STRING;
		column->size = sizeof(u32);
		return member->size ? NULL : "a text has at least one byte";
	case SWGUARD_FIELD_UNSIGNED:
		column->type = SWGUARD_TYPE_UNSIGNED;
		break;
	case SWGUARD_FIELD_SIGNED:
		column->type = SWGUARD_TYPE_SIGNED;
		break;
	case SWGUARD_FIELD_HEX:
		column->type = SWGUARD_TYPE_HEX;
		break;
	default:
		return "the type is not one of enum swguard_field_type";
	}
	if (!is_power_of_2(member->size) || member->size > sizeof(u64))
		return "a number has 1, 2, 4 or 8 bytes";
	column->size = member->size;
	return NULL;
}

static const char *swguard_typed_add(struct swguard_draft *draft,
				     const struct swguard_field *member)
{
	char name[SWGUARD_FIELD_NAME_MAX + 2];	/* if this is full, the name is refused */
	struct swguard_fetch fetch;
	const char *why;

	memset(&fetch, 0, sizeof(fetch));
	fetch.base = SWGUARD_BASE_DATA;
	fetch.index = member->offset;
	fetch.length = member->size;
	scnprintf(name, sizeof(name), "%s", member->name ?: "");
	strreplace(name, '.', '_');
	why = swguard_typed_set_type(&fetch.column, member) ?:
	      swguard_draft_add_field(draft, swguard_name_of(name), &fetch);
	if (!why && (member->size > SWGUARD_DATA_MAX ||
		     member->offset > SWGUARD_DATA_MAX - member->size))
		return swguard_draft_fail(draft, -E2BIG, NULL,
					  "a field has to end within the first 1024 bytes");
	return why;
}

/*
 * Check a module's array of fields, and give it the form of a line's. Returns fields that are freed
 * by kvfree(), or an ERR_PTR(). Under the registry mutex.
 */
struct swguard_fields *swguard_typed_describe(const struct swguard_field *members,
					      size_t nr_members, const char **cause)
{
	struct swguard_draft *draft = swguard_draft_begin(NULL);
	const char *why;
	size_t i;

	if (!members || !nr_members)
		return ERR_PTR(swguard_fail(cause, -EINVAL,
					    "a typed probe has at least one field"));
	if (nr_members > SWGUARD_FIELDS_MAX)
		return ERR_PTR(swguard_fail(cause, -E2BIG, "a probe has at most 64 fields"));
	for (i = 0; i < nr_members; i++) {
		why = swguard_typed_add(draft, &members[i]);
		if (why) {
			*cause = swguard_cause("field \"%.64s\": %s", members[i].name ?: "", why);
			return ERR_PTR(draft->err);
		}
	}
	return swguard_draft_finish(draft) ?: ERR_PTR(-ENOMEM);
}

/* The text ends at a NUL, at the end of its field, or at the end of the data. */
static __always_inline void swguard_typed_find_text(union swguard_value *value,
						    const struct swguard_fetch *fetch,
						    const struct swguard_record *record)
{
	size_t end = min_t(size_t, fetch->index + fetch->length, record->size), at = fetch->index;

	while (at < end && record->data[at])
		at++;
	value->text.at = offsetof(struct swguard_buffers, record) +
			 offsetof(struct swguard_record, data) + fetch->index;
	value->text.len = min_t(size_t, at - fetch->index, SWGUARD_STRING_MAX);
	value->text.cut = at - fetch->index > SWGUARD_STRING_MAX;
}

/*
 * Fetch every field into hit->values. The caller holds the slot.
 *
 * The fields are read from the record's copy of the data. An entry is measured before it is
 * written, and the caller's own data could change in between. Texts stay in that copy, because the
 * scratch buffer belongs to the caller.
 */
void __hit_path swguard_typed_fetch(struct swguard_hit *hit)
{
	const struct swguard_record *record = swguard_record_of(hit);
	const struct swguard_fields *fields = hit->fields;
	struct swguard_values *values;
	unsigned int i;

	swguard_fetch_begin(hit);
	values = hit->values;
	values->needs_marks = true;	/* the other way to write texts copies the scratch buffer */
	for (i = 0; i < fields->nr_fields; i++) {
		const struct swguard_fetch *fetch = &fields->fetches[i];
		u64 bytes = 0;

		if (swguard_column_is_text(&fetch->column)) {
			swguard_typed_find_text(&values->of[i], fetch, record);
			continue;
		}
		/* A member of a packed structure need not be aligned. */
		if (fetch->index + fetch->length <= record->size)
			memcpy(&bytes, record->data + fetch->index,
			       min_t(size_t, fetch->length, sizeof(bytes)));
		values->of[i].number = swguard_number_load(&bytes, fetch->column.size);
	}
}
