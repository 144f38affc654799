// SPDX-License-Identifier: GPL-2.0
/* The fields of a typed probe, which are members of the data that a module emits. */

#include <linux/log2.h>

#include "core/cause.h"
#include "core/record.h"
#include "fields/entry.h"
#include "fields/parse.h"
#include "fields/typed.h"

static_assert(SWGUARD_FIELDS_MAX * (SWGUARD_FIELD_NAME_MAX + 1) <=
	      sizeof_field(struct swguard_fields, strings));

/* Returns NULL, or why the member's type or size is wrong. */
static const char *swguard_typed_set_type(struct swguard_fetch *fetch,
					  const struct swguard_field *member)
{
	switch (member->type) {
	case SWGUARD_FIELD_TEXT:
		fetch->type = SWGUARD_TYPE_STRING;
		fetch->size = sizeof(u32);
		return member->size ? NULL : "a text has at least one byte";
	case SWGUARD_FIELD_UNSIGNED:
		fetch->type = SWGUARD_TYPE_UNSIGNED;
		break;
	case SWGUARD_FIELD_SIGNED:
		fetch->type = SWGUARD_TYPE_SIGNED;
		break;
	case SWGUARD_FIELD_HEX:
		fetch->type = SWGUARD_TYPE_HEX;
		break;
	default:
		return "the type is not one of enum swguard_field_type";
	}
	if (!is_power_of_2(member->size) || member->size > sizeof(u64))
		return "a number has 1, 2, 4 or 8 bytes";
	fetch->size = member->size;
	return NULL;
}

static int swguard_typed_add(struct swguard_fields *fields, const struct swguard_field *member,
			     const char **why)
{
	struct swguard_fetch *fetch = &fields->fetches[fields->nr_fetches];
	char name[SWGUARD_FIELD_NAME_MAX + 2];	/* if this is full, the name is refused */

	scnprintf(name, sizeof(name), "%s", member->name ?: "");
	strreplace(name, '.', '_');
	*why = swguard_fields_add_name(fields, name) ?: swguard_typed_set_type(fetch, member);
	if (*why)
		return -EINVAL;
	if (member->size > SWGUARD_DATA_MAX || member->offset > SWGUARD_DATA_MAX - member->size)
		return swguard_fail(why, -E2BIG, "a field has to end within the first 1024 bytes");
	fetch->base = SWGUARD_BASE_DATA;
	fetch->index = member->offset;
	fetch->length = member->size;
	fields->nr_strings += fetch->type == SWGUARD_TYPE_STRING;
	return 0;
}

/* Check a module's array of fields, and give it the form of a line's. Under the registry mutex. */
int swguard_typed_describe(struct swguard_fields *fields, const struct swguard_field *members,
			   size_t nr_members, const char **cause)
{
	const char *why;
	size_t i;
	int err;

	if (!members || !nr_members)
		return swguard_fail(cause, -EINVAL, "a typed probe has at least one field");
	if (nr_members > SWGUARD_FIELDS_MAX)
		return swguard_fail(cause, -E2BIG, "a probe has at most 16 fields");
	memset(fields, 0, sizeof(*fields));
	for (i = 0; i < nr_members; i++) {
		err = swguard_typed_add(fields, &members[i], &why);
		if (err)
			return swguard_fail(cause, err, swguard_cause("field \"%.64s\": %s",
								      members[i].name ?: "", why));
	}
	swguard_entry_lay_out(fields);
	return 0;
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
	const struct swguard_fields *fields = hit->probe->fields;
	struct swguard_values *values = hit->values;
	unsigned int i;

	values->needs_marks = true;	/* the other way to write texts copies the scratch buffer */
	for (i = 0; i < fields->nr_fetches; i++) {
		const struct swguard_fetch *fetch = &fields->fetches[i];
		u64 bytes = 0;

		if (fetch->type == SWGUARD_TYPE_STRING) {
			swguard_typed_find_text(&values->of[i], fetch, record);
			continue;
		}
		/* A member of a packed structure need not be aligned. */
		if (fetch->index + fetch->length <= record->size)
			memcpy(&bytes, record->data + fetch->index,
			       min_t(size_t, fetch->length, sizeof(bytes)));
		values->of[i].number = swguard_number_load(&bytes, fetch->size);
	}
}
