// SPDX-License-Identifier: GPL-2.0
/*
 * Fetching the fields of a hit. This runs with preemption off, at any level, so it reads memory
 * only through the kernel's no-fault calls. A page that is not present is a fault, and is not paged
 * in.
 */

#include <linux/limits.h>
#include <linux/uaccess.h>

#include "arch/memory.h"
#include "core/percpu.h"
#include "fields/fetch.h"

/*
 * strncpy_from_kernel_nofault() and its twin for user space are not exported, so a string is read
 * in pieces of up to this size, which most strings fit. A piece never crosses into the next
 * SWGUARD_READABLE_BLOCK, so reading past the string's NUL cannot fault. A piece is on the stack,
 * because some kernels take a lock to check a copy from user space to anywhere else.
 */
#define PIECE	64

/* PATH_MAX bytes for each level. They are allocated for the first filter that compares a string. */
static char __percpu *whole_strings;

/* Returns false after a fault. */
static __always_inline bool swguard_fetch_read(void *to, unsigned long addr, size_t size,
					       bool in_user)
{
	long err;

	if (!in_user && !swguard_is_user_address(addr))
		return !copy_from_kernel_nofault(to, (const void *)addr, size);
	/* Outside a task, the access_ok() of older kernels warns unless faults are disabled. */
	pagefault_disable();
	err = swguard_read_user(to, addr, size);
	pagefault_enable();
	return !err;
}

/*
 * Whether each byte of @word is printable ASCII other than " and \. Each term sets the top bit of
 * some byte if any byte fails its test: below a blank, above a ~, or equal to one of those two.
 */
static __always_inline bool swguard_fetch_is_plain(unsigned long word)
{
	return !(((word - REPEAT_BYTE(' ')) | (word + REPEAT_BYTE(1)) | word |
		  ((word ^ REPEAT_BYTE('"')) - REPEAT_BYTE(1)) |
		  ((word ^ REPEAT_BYTE('\\')) - REPEAT_BYTE(1))) & REPEAT_BYTE(0x80));
}

/* Copy at most @size bytes, stopping before a NUL, and return how many. */
static __always_inline size_t swguard_fetch_keep(u8 *to, const unsigned long *piece, size_t size,
						 struct swguard_values *values)
{
	const u8 *bytes = (const u8 *)piece;
	size_t i;

	/* FORTIFY_SOURCE would check a plain memcpy() here, for each word. */
	for (i = 0; i + sizeof(long) <= size && swguard_fetch_is_plain(*piece); i += sizeof(long))
		__builtin_memcpy(to + i, piece++, sizeof(long));
	for (; i < size && bytes[i]; i++) {
		to[i] = bytes[i];
		if (unlikely(bytes[i] < ' ' || bytes[i] > '~' || bytes[i] == '"' ||
			     bytes[i] == '\\'))
			values->needs_marks = true;
	}
	return i;
}

/* Copy at most @room bytes of a string, and a NUL. Returns their number, or -1 after a fault. */
static __always_inline ssize_t swguard_fetch_copy(u8 *text, size_t room, unsigned long addr,
						  bool in_user, struct swguard_values *values,
						  bool *cut)
{
	unsigned long piece[PIECE / sizeof(long)] __uninitialized;
	size_t len = 0, size, kept;

	do {
		size = min_t(size_t, PIECE,
			     SWGUARD_READABLE_BLOCK - (addr + len) % SWGUARD_READABLE_BLOCK);
		if (!swguard_fetch_read(piece, addr + len, size, in_user))
			return -1;
		kept = swguard_fetch_keep(text + len, piece, min(size, room - len), values);
		len += kept;
	} while (kept == size);

	text[len] = '\0';
	*cut = ((u8 *)piece)[kept];
	return len;
}

/* The hit holds its slot, so the slot's scratch buffer is free to take the string. */
static noinline bool __hit_path swguard_fetch_string(const struct swguard_hit *hit,
						     union swguard_value *value, unsigned long addr,
						     bool in_user)
{
	struct swguard_values *values = hit->values;
	/* In a full buffer the string is empty, and shares the NUL of the string before it. */
	size_t at = min_t(size_t, values->scratch_used, SWGUARD_SCRATCH_SIZE - 1);
	size_t room = min_t(size_t, SWGUARD_SCRATCH_SIZE - 1 - at, SWGUARD_STRING_MAX);
	ssize_t len = swguard_fetch_copy(swguard_context_buffers(hit->level)->scratch + at, room,
					 addr, in_user, values, &value->text.cut);

	if (len < 0)
		return false;
	value->text.at = at;
	value->text.len = len;
	values->scratch_used = at + len + 1;
	if (unlikely(value->text.cut)) {
		values->needs_marks = true;
		values->rest[value - values->of] = addr + len;
	}
	return true;
}

/*
 * For a filter: returns all of a string that was cut, or NULL if the rest faults or does not fit in
 * PATH_MAX. The start is not read again, so that it stays what the trace event will show.
 */
__hit_path const char *swguard_fetch_whole(const struct swguard_hit *hit, unsigned long field)
{
	const struct swguard_fetch *fetch = &hit->probe->fields->fetches[field];
	char *text = raw_cpu_ptr(whole_strings) + hit->level * PATH_MAX;
	struct swguard_values *values = hit->values;
	size_t kept = values->of[field].text.len;
	bool cut;

	if (values->whole == field + 1)
		return text;
	memcpy(text, swguard_fetch_text(hit, &values->of[field]), kept);
	if (swguard_fetch_copy(text + kept, PATH_MAX - 1 - kept, values->rest[field],
			       fetch->in_user & BIT(fetch->depth - 1), values, &cut) < 0 || cut)
		return NULL;
	values->whole = field + 1;
	return text;
}

/*
 * Follow the fetch's offsets from the address in value->number, and read the field. Each step reads
 * into @value, because a local whose address is taken would cost every fetch a stack canary.
 */
static __always_inline bool swguard_fetch_memory(const struct swguard_hit *hit,
						 const struct swguard_fetch *fetch,
						 union swguard_value *value)
{
	unsigned int step, last = fetch->depth - 1;
	unsigned long addr = value->number;

	for (step = 0; step < last; step++, addr = value->pointer)
		if (!swguard_fetch_read(&value->pointer, addr + fetch->offsets[step], sizeof(addr),
					fetch->in_user & BIT(step)))
			return false;
	addr += fetch->offsets[last];
	if (fetch->type == SWGUARD_TYPE_STRING)
		return swguard_fetch_string(hit, value, addr, fetch->in_user & BIT(last));
	if (!swguard_fetch_read(value, addr, fetch->size, fetch->in_user & BIT(last)))
		return false;
	value->number = swguard_number_load(value, fetch->size);
	return true;
}

static __always_inline bool swguard_fetch_base(const struct swguard_hit *hit,
					       const struct swguard_fetch *fetch, u64 *number)
{
	if (likely(fetch->base <= SWGUARD_BASE_PID))
		return swguard_fetch_register(fetch->base, fetch->index, hit->context, hit->value,
					      number);
	if (fetch->base == SWGUARD_BASE_COMM)
		*number = (unsigned long)current->comm;
	else if (fetch->base == SWGUARD_BASE_DURATION)
		*number = hit->probe->kind->duration(hit);
	else
		*number = hit->probe->kind->argument(hit, fetch->index);
	return true;
}

void __hit_path swguard_fetch_field(const struct swguard_hit *hit,
				    const struct swguard_fetch *fetch, unsigned long field)
{
	struct swguard_values *values = hit->values;
	union swguard_value *value = &values->of[field];

	values->fetched |= BIT(field);
	if (unlikely(!swguard_fetch_base(hit, fetch, &value->number) ||
		     (fetch->depth && !swguard_fetch_memory(hit, fetch, value)))) {
		values->faults |= BIT(field);
		value->number = 0;
	} else if (fetch->type != SWGUARD_TYPE_STRING) {
		value->number = swguard_fetch_narrow(fetch, value->number);
	}
}

int swguard_fetch_prepare(const struct swguard_fields *fields)
{
	unsigned int i;

	for (i = 0; i < fields->nr_comparisons && !whole_strings; i++) {
		if (fields->comparisons[i].test == SWGUARD_IN_RANGE)
			continue;
		whole_strings = swguard_alloc_percpu(SWGUARD_NR_LEVELS * PATH_MAX);
		if (!whole_strings)
			return -ENOMEM;
	}
	return 0;
}

void swguard_fetch_uninit(void)
{
	free_percpu(whole_strings);
}
