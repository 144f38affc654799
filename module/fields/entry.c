// SPDX-License-Identifier: GPL-2.0
/*
 * Writing the fields of a hit out. No buffer is cleared for us, so every byte is written.
 *
 * A string is escaped here, and not when it is printed, because perf, trace-cmd and hist triggers
 * all print an entry's strings as they find them.
 */

#include "core/escape.h"
#include "fields/entry.h"

/* Ends a string that was cut. No escaped string can end so, because it has no lone backslash. */
#define CUT_MARK	"\\..."

/* The room that is kept for each later field of a hit, however long the earlier strings are. */
#define FIELD_ROOM	sizeof(SWGUARD_ENTRY_FAULT)

static_assert(sizeof(CUT_MARK) <= FIELD_ROOM && sizeof(u64) <= FIELD_ROOM);

bool swguard_entry_reserves_name(const char *name)
{
	return str_has_prefix(name, "common_") || !strcmp(name, SWGUARD_ENTRY_FAULTS) ||
	       !strcmp(name, SWGUARD_ENTRY_LEVEL) || !strcmp(name, SWGUARD_ENTRY_ADDR);
}

void swguard_entry_lay_out(struct swguard_fields *fields)
{
	size_t end = sizeof(struct trace_entry);
	struct swguard_fetch *fetch;

	for (fetch = fields->fetches; fetch < fields->fetches + fields->nr_fetches; fetch++) {
		fetch->place = ALIGN(end, fetch->size);
		end = fetch->place + fetch->size;
		fetch->mask = GENMASK_ULL(8 * fetch->size - 1, 0);
	}
	if (fields->nr_fetches)
		fetch[-1].last = true;
	fields->trailer = ALIGN(end, __alignof__(struct swguard_entry_trailer));
}

/* Write a number of 1, 2, 4 or 8 bytes, at any alignment. */
static __always_inline void swguard_entry_store(void *to, unsigned int size, u64 number)
{
	if (likely(size == 8))
		memcpy(to, &number, 8);
	else if (size == 4)
		memcpy(to, &(u32){ number }, 4);
	else if (size == 2)
		memcpy(to, &(u16){ number }, 2);
	else
		*(u8 *)to = number;
}

/* swguard_escape(), for a string that is shown between quotes. */
static __always_inline size_t swguard_entry_escape(char to[SWGUARD_ESCAPE_MAX], const u8 *text,
						   size_t left, size_t *taken)
{
	if (*text != '\\' && *text != '"' && *text != '\n')
		return swguard_escape(to, text, left, taken);
	to[0] = '\\';
	to[1] = *text == '\n' ? 'n' : *text;
	*taken = 1;
	return 2;
}

/*
 * Write a string field and its NUL to @to, or only measure them if @to is NULL. Returns their
 * length, which is at most @room. @room is at least FIELD_ROOM.
 */
static size_t __hit_path swguard_entry_write_text(char *to, size_t room,
						  const struct swguard_hit *hit, unsigned int field)
{
	const union swguard_value *value = &hit->values->of[field];
	const u8 *text = swguard_fetch_text(hit, value);
	size_t len = 0, i, j, n, taken;
	char escaped[SWGUARD_ESCAPE_MAX];

	if (hit->values->faults & BIT(field)) {
		if (to)
			memcpy(to, SWGUARD_ENTRY_FAULT, sizeof(SWGUARD_ENTRY_FAULT));
		return sizeof(SWGUARD_ENTRY_FAULT);
	}
	for (i = 0; i < value->text.len; i += taken, len += n) {
		size_t left = value->text.len - i;

		/* Drop a character that the cut has split. */
		if (value->text.cut && swguard_utf8_length(text + i, left) > left)
			break;
		n = swguard_entry_escape(escaped, text + i, left, &taken);
		if (len + n + sizeof(CUT_MARK) > room)
			break;
		for (j = 0; to && j < n; j++)
			to[len + j] = escaped[j];
	}
	if (i < value->text.len || value->text.cut) {
		if (to)
			memcpy(to + len, CUT_MARK, sizeof(CUT_MARK));
		return len + sizeof(CUT_MARK);
	}
	if (to)
		to[len] = '\0';
	return len + 1;
}

/* Write the strings after the trailer, or only measure them if @entry is NULL. Returns the end. */
size_t __hit_path swguard_entry_write_marked(void *entry, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	size_t end = swguard_entry_fixed_size(fields), len;
	unsigned int i, later = fields->nr_strings;

	for (i = 0; later; i++) {
		if (fields->fetches[i].type != SWGUARD_TYPE_STRING)
			continue;
		len = swguard_entry_write_text(entry ? entry + end : NULL,
					       SWGUARD_ENTRY_MAX - end - --later * FIELD_ROOM, hit,
					       i);
		if (entry)
			*(u32 *)(entry + fields->fetches[i].place) = len << 16 | end;
		end += len;
	}
	return end;
}

/* swguard_entry_write(), for fields that have been fetched. */
void __hit_path swguard_entry_write_values(void *entry, size_t size, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	const struct swguard_fetch *fetch = fields->fetches;
	const struct swguard_values *values = hit->values;
	const union swguard_value *value = values->of;
	size_t strings = swguard_entry_fixed_size(fields);

	swguard_entry_begin(entry);
	do {
		u64 number = value->number;

		if (fetch->type == SWGUARD_TYPE_STRING)
			number = (value->text.len + 1) << 16 | (strings + value->text.at);
		swguard_entry_put(entry, fetch, number);
	} while (value++, !fetch++->last);
	swguard_entry_end(entry, strings, hit)->faults = values->faults;
	if (!fields->nr_strings)
		return;
	memset(entry + size - sizeof(u64), 0, sizeof(u64));
	if (swguard_entry_copies_strings(hit))
		memcpy(entry + strings, swguard_context_buffers(hit->level)->scratch,
		       values->scratch_used);
	else
		swguard_entry_write_marked(entry, hit);
}

/*
 * Write the fields as the data of swguard_hit, for a kernel on which a probe can have no event of
 * its own: in order and without padding, and then the mask of faults if any fetch can fail. If
 * @data is NULL, only measure. Returns the length.
 */
size_t __hit_path swguard_entry_pack(u8 *data, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;
	size_t end = 0, room;
	unsigned int i;

	for (i = 0; i < fields->nr_fetches; i++) {
		const struct swguard_fetch *fetch = &fields->fetches[i];

		if (fetch->type == SWGUARD_TYPE_STRING) {
			/* Each later field keeps its room, and so does the mask. */
			room = SWGUARD_DATA_MAX - end - (fields->nr_fetches - i) * FIELD_ROOM;
			end += swguard_entry_write_text(data ? data + end : NULL, room, hit, i);
			continue;
		}
		if (data)
			swguard_entry_store(data + end, fetch->size, hit->values->of[i].number);
		end += fetch->size;
	}
	if (fields->may_fault && data)
		swguard_entry_store(data + end, sizeof(u16), hit->values->faults);
	return end + (fields->may_fault ? sizeof(u16) : 0);
}
