// SPDX-License-Identifier: GPL-2.0
/*
 * Fetching the fields of a hit. This runs with preemption off, at any level, so it reads memory
 * only through the kernel's no-fault calls. A page that is not present is a fault, and is not
 * paged in.
 */

#include <linux/uaccess.h>

#include "compat/registers.h"
#include "fields/fetch.h"

/*
 * strncpy_from_kernel_nofault() and its twin for user space are not exported, so a string is read
 * in pieces of up to this size, which most strings fit. A piece never crosses into the next
 * SWGUARD_READABLE_BLOCK, so reading past the string's NUL cannot fault. A piece is on the stack,
 * because some kernels take a lock to check a copy from user space to anywhere else.
 */
#define PIECE	64

/* Returns false after a fault. */
static __always_inline bool swguard_fetch_read(void *to, unsigned long addr, size_t size,
					       bool in_user)
{
	long err;

	if (!in_user && !swguard_is_user_address(addr))
		return !copy_from_kernel_nofault(to, (const void *)addr, size);
	/* Outside a task, the access_ok() of older kernels warns unless faults are disabled. */
	pagefault_disable();
	err = copy_from_user_nofault(to, (const void __user *)addr, size);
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

/* The hit holds its slot, so the slot's scratch buffer is free to take the string. */
static noinline bool __hit_path swguard_fetch_string(const struct swguard_hit *hit,
						     union swguard_value *value, unsigned long addr,
						     bool in_user)
{
	struct swguard_values *values = hit->values;
	/* In a full buffer the string is empty, and shares the NUL of the string before it. */
	size_t at = min_t(size_t, values->scratch_used, SWGUARD_SCRATCH_SIZE - 1);
	size_t room = min_t(size_t, SWGUARD_SCRATCH_SIZE - 1 - at, SWGUARD_STRING_MAX);
	u8 *text = swguard_context_buffers(hit->level)->scratch + at;
	unsigned long piece[PIECE / sizeof(long)] __uninitialized;
	size_t len = 0, size, kept;

	do {
		size = min_t(size_t, PIECE,
			     SWGUARD_READABLE_BLOCK - (addr + len) % SWGUARD_READABLE_BLOCK);
		if (!swguard_fetch_read(piece, addr + len, size, in_user))
			return false;
		kept = swguard_fetch_keep(text + len, piece, min(size, room - len), values);
		len += kept;
	} while (kept == size);

	text[len] = '\0';
	value->text.at = at;
	value->text.len = len;
	value->text.cut = ((u8 *)piece)[kept];
	values->needs_marks |= value->text.cut;
	values->scratch_used = at + len + 1;
	return true;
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
	const struct swguard_kind *kind = hit->probe->kind;

	if (fetch->base == SWGUARD_BASE_ARG)
		return kind->argument(hit, fetch->index, number);
	if (fetch->base == SWGUARD_BASE_CONTEXT)
		*number = swguard_fetch_from_context(hit->context, fetch->index);
	else if (fetch->base == SWGUARD_BASE_RETVAL)
		*number = kind->retval(hit);
	else if (fetch->base == SWGUARD_BASE_DURATION)
		*number = kind->duration(hit);
	else if (fetch->base == SWGUARD_BASE_PID)
		*number = current->pid;
	else
		*number = (unsigned long)current->comm;
	return true;
}

void __hit_path swguard_fetch_field(const struct swguard_hit *hit,
				    const struct swguard_fetch *fetch, unsigned long field)
{
	struct swguard_values *values = hit->values;
	union swguard_value *value = &values->of[field];

	if (fetch->needs_slot)
		swguard_context_take(hit->level, hit->probe);
	values->fetched |= BIT(field);
	if (unlikely(!swguard_fetch_base(hit, fetch, &value->number) ||
		     (fetch->depth && !swguard_fetch_memory(hit, fetch, value)))) {
		values->faults |= BIT(field);
		value->number = 0;
	} else if (fetch->type != SWGUARD_TYPE_STRING) {
		value->number = swguard_fetch_narrow(fetch, value->number);
	}
}
