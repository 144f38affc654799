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

static_assert(sizeof("{" CUT_MARK "}") <= FIELD_ROOM && sizeof(u64) <= FIELD_ROOM);

/* The arrays, and the least for every other field and the mask, fit the data of swguard_hit. */
static_assert(SWGUARD_ARRAY_BYTES_MAX + SWGUARD_FIELDS_MAX * FIELD_ROOM <= SWGUARD_DATA_MAX);

/* A string that is being written to @to, or only measured if that is NULL. */
struct swguard_entry_text {
	char *to;
	size_t len, room;
};

bool swguard_entry_reserves_name(const char *name)
{
	return str_has_prefix(name, "common_") || !strcmp(name, SWGUARD_ENTRY_FAULTS) ||
	       !strcmp(name, SWGUARD_ENTRY_LEVEL) || !strcmp(name, SWGUARD_ENTRY_ADDR);
}

/* Work out all that follows from the types of the fields. */
void swguard_entry_lay_out(struct swguard_fields *fields)
{
	size_t end = sizeof(struct trace_entry);
	struct swguard_fetch *fetch;

	fields->all_direct = swguard_entry_faults_size(fields) == sizeof(u16);
	for (fetch = fields->fetches; fetch < fields->fetches + fields->nr_fields; fetch++) {
		fetch->place = ALIGN(end, fetch->column.size);
		end = fetch->place + swguard_column_bytes(&fetch->column);
		fetch->mask = GENMASK_ULL(8 * fetch->column.size - 1, 0);
		fetch->direct = fetch->base == SWGUARD_BASE_CONTEXT && !fetch->depth &&
				fetch->form == SWGUARD_FORM_NUMBER && !fetch->shift &&
				!fetch->swap && fetch->bits == fetch->mask;
		fields->all_direct &= fetch->direct;
		fields->nr_strings += swguard_column_is_text(&fetch->column);
	}
	if (fields->nr_fields)
		fetch[-1].last = true;
	fields->trailer = ALIGN(end, __alignof__(struct swguard_entry_trailer)) +
			  (swguard_entry_faults_size(fields) & sizeof(u64));
}

/* swguard_escape(), for a text that is shown between these quotes. */
static __always_inline size_t swguard_entry_escape(char to[SWGUARD_ESCAPE_MAX], const u8 *text,
						   size_t left, char quote, size_t *taken)
{
	if (*text != '\\' && *text != quote && *text != '\n')
		return swguard_escape(to, text, left, taken);
	to[0] = '\\';
	to[1] = *text == '\n' ? 'n' : *text;
	*taken = 1;
	return 2;
}

static __always_inline void swguard_entry_append(struct swguard_entry_text *out, const char *bytes,
						 size_t len)
{
	size_t i;

	for (i = 0; out->to && i < len; i++)
		out->to[out->len + i] = bytes[i];
	out->len += len;
}

#define swguard_entry_append_literal(out, literal) \
	swguard_entry_append(out, literal, sizeof(literal) - 1)

/* Append as much of a text as leaves room for CUT_MARK and @kept bytes, and mark any cut. */
static void __hit_path swguard_entry_append_escaped(struct swguard_entry_text *out, const u8 *text,
						    size_t len, bool cut, char quote, size_t kept)
{
	char escaped[SWGUARD_ESCAPE_MAX];
	size_t n, taken;

	for (; len; text += taken, len -= taken) {
		/* Drop a character that the cut has split. */
		if (cut && swguard_utf8_length(text, len) > len)
			break;
		n = swguard_entry_escape(escaped, text, len, quote, &taken);
		if (out->len + n + strlen(CUT_MARK) + kept > out->room)
			break;
		swguard_entry_append(out, escaped, n);
	}
	if (len || cut)
		swguard_entry_append_literal(out, CUT_MARK);
}

/* What must still fit after an element of a list: its quote, and the end of a cut list. */
#define LIST_END	sizeof("\"," CUT_MARK "}")

/* Append the element at @text, and return its size there. There is room for a short one. */
static __always_inline size_t swguard_entry_append_element(struct swguard_entry_text *out,
							   const u8 *text, bool is_char)
{
	size_t len = is_char ? 1 : strlen(text + 1);
	const char *quote = is_char ? "'" : "\"";

	if (!is_char && *text == SWGUARD_ELEMENT_FAULT) {
		swguard_entry_append_literal(out, SWGUARD_ENTRY_FAULT);
	} else {
		swguard_entry_append(out, quote, 1);
		swguard_entry_append_escaped(out, text + !is_char, len,
					     !is_char && *text == SWGUARD_ELEMENT_CUT, *quote,
					     LIST_END);
		swguard_entry_append(out, quote, 1);
	}
	return is_char ? 1 : len + 2;
}

/* An array of char or of strings is shown as in kprobe_events: {'a','b'} or {"one","two"}. */
static noinline void __hit_path swguard_entry_append_list(struct swguard_entry_text *out,
							  const u8 *text, size_t len, bool cut,
							  bool is_char)
{
	size_t at = 0;

	swguard_entry_append_literal(out, "{");
	while (at < len && out->len + 2 * FIELD_ROOM + LIST_END <= out->room) {
		at += swguard_entry_append_element(out, text + at, is_char);
		if (at < len || cut)
			swguard_entry_append_literal(out, ",");
	}
	if (at < len || cut)
		swguard_entry_append_literal(out, CUT_MARK);
	swguard_entry_append_literal(out, "}");
}

static __always_inline void swguard_entry_append_char(struct swguard_entry_text *out, u8 c)
{
	char escaped[SWGUARD_ESCAPE_MAX];
	size_t taken;

	swguard_entry_append_literal(out, "'");
	swguard_entry_append(out, escaped, swguard_entry_escape(escaped, &c, 1, '\'', &taken));
	swguard_entry_append_literal(out, "'");
}

/*
 * Write a string field and its NUL to @to, or only measure them if @to is NULL. Returns their
 * length, which is at most @room. @room is at least FIELD_ROOM.
 */
static size_t __hit_path swguard_entry_write_text(char *to, size_t room,
						  const struct swguard_hit *hit, unsigned int field)
{
	const struct swguard_fetch *fetch = &hit->fields->fetches[field];
	const union swguard_value *value = &hit->values->of[field];
	const u8 *text = swguard_value_text(hit, value);
	struct swguard_entry_text out = { to, 0, room };

	if (hit->values->faults & BIT_ULL(field))
		swguard_entry_append_literal(&out, SWGUARD_ENTRY_FAULT);
	else if (fetch->column.type == SWGUARD_TYPE_STRING)
		swguard_entry_append_escaped(&out, text, value->text.len, value->text.cut, '"', 1);
	else if (fetch->form == SWGUARD_FORM_CHAR)
		swguard_entry_append_char(&out, value->number);
	else
		swguard_entry_append_list(&out, text, value->text.len, value->text.cut,
					  fetch->form == SWGUARD_FORM_CHARS);
	swguard_entry_append(&out, "", 1);
	return out.len;
}

/* Write the strings after the trailer, or only measure them if @entry is NULL. Returns the end. */
size_t __hit_path swguard_entry_write_marked(void *entry, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->fields;
	size_t end = swguard_entry_fixed_size(fields), len;
	unsigned int i, later = fields->nr_strings;

	for (i = 0; later; i++) {
		if (!swguard_column_is_text(&fields->fetches[i].column))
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

/* An array that has faulted is all zeroes. */
static noinline void __hit_path swguard_entry_write_array(void *to, const struct swguard_hit *hit,
							  unsigned int field)
{
	size_t size = swguard_column_bytes(&hit->fields->fetches[field].column);

	if (hit->values->faults & BIT_ULL(field))
		memset(to, 0, size);
	else
		memcpy(to, hit->values->arrays + hit->values->of[field].number, size);
}

/* swguard_entry_write(), for fields that have been fetched. */
void __hit_path swguard_entry_write_values(void *entry, size_t size, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->fields;
	const struct swguard_fetch *fetch = fields->fetches;
	const struct swguard_values *values = hit->values;
	const union swguard_value *value = values->of;
	size_t strings = swguard_entry_fixed_size(fields);

	swguard_entry_begin(entry);
	do {
		u64 number = value->number;

		if (swguard_column_is_text(&fetch->column)) {
			number = (value->text.len + 1) << 16 | (strings + value->text.at);
		} else if (unlikely(fetch->column.count)) {
			swguard_entry_write_array(entry + fetch->place, hit, value - values->of);
			memset(entry + fetch->place + swguard_column_bytes(&fetch->column), 0,
			       sizeof(u64));
			continue;
		}
		swguard_entry_put(entry, fetch, number);
	} while (value++, !fetch++->last);
	swguard_entry_end(entry, strings, hit)->faults = values->faults;
	if (unlikely(swguard_entry_faults_size(fields) == sizeof(u64)))
		*(u64 *)(entry + fields->trailer - sizeof(u64)) = values->faults;
	if (!fields->nr_strings)
		return;
	memset(entry + size - sizeof(u64), 0, sizeof(u64));
	if (swguard_entry_copies_strings(hit))
		memcpy(entry + strings, swguard_context_buffers(hit->level)->scratch,
		       values->scratch_used);
	else
		swguard_entry_write_marked(entry, hit);
}

static __always_inline size_t swguard_entry_least_room(const struct swguard_column *column)
{
	return swguard_column_is_text(column) ? FIELD_ROOM : swguard_column_bytes(column);
}

/*
 * Write the fields as the data of swguard_hit, for a kernel on which a probe can have no event of
 * its own: in order and without padding, and then the mask of faults if any fetch can fail. If
 * @data is NULL, only measure. Returns the length.
 */
size_t __hit_path swguard_entry_pack(u8 *data, const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->fields;
	size_t end = 0, later = FIELD_ROOM;	/* the room that later fields and the mask keep */
	unsigned int i;

	for (i = 0; i < fields->nr_fields; i++)
		later += swguard_entry_least_room(&fields->fetches[i].column);
	for (i = 0; i < fields->nr_fields; i++) {
		const struct swguard_column *column = &fields->fetches[i].column;

		later -= swguard_entry_least_room(column);
		if (swguard_column_is_text(column)) {
			end += swguard_entry_write_text(data ? data + end : NULL,
							SWGUARD_DATA_MAX - end - later, hit, i);
			continue;
		}
		if (data && column->count)
			swguard_entry_write_array(data + end, hit, i);
		else if (data)
			swguard_number_store(data + end, column->size, hit->values->of[i].number);
		end += swguard_column_bytes(column);
	}
	if (fields->may_fault && data)
		swguard_number_store(data + end, swguard_entry_faults_size(fields),
				     hit->values->faults);
	return end + (fields->may_fault ? swguard_entry_faults_size(fields) : 0);
}
