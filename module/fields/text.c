// SPDX-License-Identifier: GPL-2.0
/* Fetching strings and buffers. The hit holds its slot, so the slot's scratch buffer is free. */

#include <linux/limits.h>

#include "fields/read.h"
#include "fields/text.h"

/*
 * strncpy_from_kernel_nofault() and its twin for user space are not exported, so a string is read
 * in pieces of up to this size, which most strings fit. A piece never crosses into the next
 * SWGUARD_READABLE_BLOCK, so reading past the string's NUL cannot fault. A piece is on the stack,
 * because some kernels take a lock to check a copy from user space to anywhere else.
 */
#define PIECE	64

/* What a copy has met. */
struct swguard_text_marks {
	bool cut, needs_escape;
};

/*
 * Whether each byte of @word is printable ASCII other than " and \. Each term sets the top bit of
 * some byte if any byte fails its test: below a blank, above a ~, or equal to one of those two.
 */
static __always_inline bool swguard_text_is_plain(unsigned long word)
{
	return !(((word - REPEAT_BYTE(' ')) | (word + REPEAT_BYTE(1)) |
		  ((word ^ REPEAT_BYTE('"')) - REPEAT_BYTE(1)) |
		  ((word ^ REPEAT_BYTE('\\')) - REPEAT_BYTE(1))) & REPEAT_BYTE(0x80));
}

/* Copy at most @size bytes, stopping before a NUL, and return how many. */
static __always_inline size_t swguard_text_keep(u8 *to, const unsigned long *piece, size_t size,
						struct swguard_text_marks *marks)
{
	const u8 *bytes = (const u8 *)piece;
	unsigned long tail = REPEAT_BYTE('x');
	size_t i, start;

	/* FORTIFY_SOURCE would check a plain memcpy() here, for each word. */
	for (i = 0; i + sizeof(long) <= size && swguard_text_is_plain(*piece); i += sizeof(long))
		__builtin_memcpy(to + i, piece++, sizeof(long));
	/* The word that is left has the end of the string, or else a byte that is not plain. */
	for (start = i; i < size && bytes[i]; i++) {
		to[i] = bytes[i];
		tail = tail << 8 | bytes[i];
	}
	if (unlikely(i - start >= sizeof(long) || !swguard_text_is_plain(tail)))
		marks->needs_escape = true;
	return i;
}

/*
 * Copy at most @room bytes of a string that ends at a NUL, or after @limit bytes unless that is 0.
 * Adds a NUL, and returns their number; or -1 after a fault.
 */
static __always_inline ssize_t swguard_text_copy(u8 *text, size_t room, unsigned long addr,
						 size_t limit, bool in_user,
						 struct swguard_text_marks *marks)
{
	unsigned long piece[PIECE / sizeof(long)] __uninitialized;
	size_t len = 0, size, kept;

	do {
		size = min_t(size_t, PIECE,
			     SWGUARD_READABLE_BLOCK - (addr + len) % SWGUARD_READABLE_BLOCK);
		if (limit)
			size = min(size, limit - len);
		if (!swguard_read(piece, addr + len, size, in_user))
			return -1;
		kept = swguard_text_keep(text + len, piece, min(size, room - len), marks);
		len += kept;
	} while (kept == size && len != limit);

	text[len] = '\0';
	marks->cut = kept < size && ((u8 *)piece)[kept];
	return len;
}

/* In a full buffer a text is empty, and shares the NUL of the text before it. */
static __always_inline size_t swguard_text_next(const struct swguard_values *values)
{
	return min_t(size_t, values->scratch_used, SWGUARD_SCRATCH_SIZE - 1);
}

static __always_inline size_t swguard_text_room(size_t at)
{
	return min_t(size_t, SWGUARD_SCRATCH_SIZE - 1 - at, SWGUARD_STRING_MAX);
}

static __always_inline void swguard_text_set(struct swguard_values *values,
					     union swguard_value *value, size_t at, size_t len,
					     struct swguard_text_marks marks)
{
	value->text.at = at;
	value->text.len = len;
	value->text.cut = marks.cut;
	values->scratch_used = at + len + 1;
	if (unlikely(marks.cut || marks.needs_escape))
		values->needs_marks = true;
}

bool __hit_path swguard_text_fetch_string(const struct swguard_hit *hit, union swguard_value *value,
					  unsigned long addr, size_t limit, bool in_user)
{
	size_t at = swguard_text_next(hit->values);
	struct swguard_text_marks marks = { };
	ssize_t len = swguard_text_copy(swguard_context_buffers(hit->level)->scratch + at,
					swguard_text_room(at), addr, limit, in_user, &marks);

	if (len < 0)
		return false;
	swguard_text_set(hit->values, value, at, len, marks);
	return true;
}

bool __hit_path swguard_text_fetch_bytes(const struct swguard_hit *hit, union swguard_value *value,
					 unsigned long addr, u64 len, bool in_user)
{
	size_t at = swguard_text_next(hit->values), done, size;
	size_t kept = min_t(u64, len, swguard_text_room(at));
	u8 *text = swguard_context_buffers(hit->level)->scratch + at;
	u8 piece[PIECE] __uninitialized;

	for (done = 0; done < kept; done += size) {
		size = min_t(size_t, PIECE, kept - done);
		if (!swguard_read(piece, addr + done, size, in_user))
			return false;
		memcpy(text + done, piece, size);
	}
	text[kept] = '\0';
	swguard_text_set(hit->values, value, at, kept,
			 (struct swguard_text_marks){ .cut = kept < len, .needs_escape = true });
	return true;
}

/* The array ends at a NULL pointer. It is cut where a later one faults, or the buffer is full. */
bool __hit_path swguard_text_fetch_strings(const struct swguard_hit *hit,
					   union swguard_value *value, unsigned long addr,
					   unsigned int count, unsigned int in_user)
{
	struct swguard_text_marks marks = { .needs_escape = true };
	u8 *scratch = swguard_context_buffers(hit->level)->scratch;
	struct swguard_values *values = hit->values;
	size_t start = swguard_text_next(values), at = start;
	union swguard_value *element = &values->hidden;
	unsigned int i;

	for (i = 0; i < count; i++, at = values->scratch_used) {
		marks.cut = !swguard_read_number(&element->number, addr + i * sizeof(long),
						 sizeof(long), in_user & BIT(0));
		if (marks.cut && !i)
			return false;
		if (marks.cut || !element->number)
			break;
		marks.cut = at + 2 > SWGUARD_SCRATCH_SIZE;	/* for the mark and the NUL */
		if (marks.cut)
			break;
		values->scratch_used = at + 1;
		if (swguard_text_fetch_string(hit, element, element->number, 0, in_user & BIT(1))) {
			scratch[at] =
				element->text.cut ? SWGUARD_ELEMENT_CUT : SWGUARD_ELEMENT_WHOLE;
			continue;
		}
		scratch[at] = SWGUARD_ELEMENT_FAULT;
		scratch[values->scratch_used++] = '\0';
	}
	swguard_text_set(values, value, start, at - start, marks);
	return true;
}

bool __hit_path swguard_text_read_rest(char *text, size_t kept, unsigned long addr, size_t limit,
				       bool in_user)
{
	struct swguard_text_marks marks = { };

	return swguard_text_copy(text + kept, PATH_MAX - 1 - kept, addr + kept,
				 limit ? limit - kept : 0, in_user, &marks) >= 0 && !marks.cut;
}
