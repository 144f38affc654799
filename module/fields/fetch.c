// SPDX-License-Identifier: GPL-2.0
/*
 * Fetching the fields of a hit. This runs under the guard, at any level, so it reads memory only
 * through the kernel's no-fault calls. A page that is not present is a fault, and is not paged in.
 */

#include <linux/uaccess.h>

#include "compat/registers.h"
#include "fields/fetch.h"

/*
 * strncpy_from_kernel_nofault() and its twin for user space are not exported, so a string is read
 * in aligned pieces of this size. A piece never crosses a page, nor a granule of arm64's memory
 * tags, so reading past the string's NUL cannot fault.
 */
#define PIECE	16

/* Returns false after a fault. */
static bool __hit_path swguard_fetch_read(void *to, unsigned long addr, size_t size, bool in_user)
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

/* The hit holds its slot, so the slot's scratch buffer is free to take the string. */
static noinline bool __hit_path swguard_fetch_string(const struct swguard_hit *hit,
						     union swguard_value *value,
						     unsigned long addr, bool in_user)
{
	/* In a full buffer the string is empty, and shares the NUL of the string before it. */
	size_t at = min_t(size_t, hit->values->scratch_used, SWGUARD_SCRATCH_SIZE - 1);
	size_t room = min_t(size_t, SWGUARD_SCRATCH_SIZE - 1 - at, SWGUARD_STRING_MAX);
	u8 *text = swguard_context_buffers(hit->level)->scratch + at;
	size_t len = 0, size, found;
	char piece[PIECE];

	do {
		size = PIECE - (addr + len) % PIECE;
		if (!swguard_fetch_read(piece, addr + len, size, in_user))
			return false;
		for (found = 0; found < size && piece[found] && len < room; found++)
			text[len++] = piece[found];
	} while (found == size);

	text[len] = '\0';
	value->text.at = at;
	value->text.len = len;
	value->text.cut = piece[found];
	hit->values->scratch_used = at + len + 1;
	return true;
}

/* Follow the fetch's offsets from the address in value->number, and read the field. */
static noinline bool __hit_path swguard_fetch_memory(const struct swguard_hit *hit,
						     const struct swguard_fetch *fetch,
						     union swguard_value *value)
{
	unsigned int step, last = fetch->depth - 1;
	unsigned long addr = value->number;
	u64 bytes;

	for (step = 0; step < last; step++)
		if (!swguard_fetch_read(&addr, addr + fetch->offsets[step], sizeof(addr),
					fetch->in_user & BIT(step)))
			return false;
	addr += fetch->offsets[last];
	if (fetch->type == SWGUARD_TYPE_STRING)
		return swguard_fetch_string(hit, value, addr, fetch->in_user & BIT(last));
	if (!swguard_fetch_read(&bytes, addr, fetch->size, fetch->in_user & BIT(last)))
		return false;
	value->number = swguard_number_load(&bytes, fetch->size);
	return true;
}

static __always_inline bool swguard_fetch_base(const struct swguard_hit *hit,
					       const struct swguard_fetch *fetch, u64 *number)
{
	const struct swguard_kind *kind = hit->probe->kind;

	if (likely(fetch->base == SWGUARD_BASE_ARG))
		return kind->argument(hit, fetch->index, number);
	if (fetch->base == SWGUARD_BASE_REGISTER)
		*number = swguard_register_value(swguard_hit_regs(hit), fetch->index);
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

void __hit_path swguard_fetch_field(const struct swguard_hit *hit, unsigned int field)
{
	const struct swguard_fetch *fetch = &hit->probe->fields->fetches[field];
	struct swguard_values *values = hit->values;
	union swguard_value *value = &values->of[field];
	unsigned int spare_bits = 64 - 8 * fetch->size;

	values->fetched |= BIT(field);
	if (unlikely(!swguard_fetch_base(hit, fetch, &value->number) ||
		     (fetch->depth && !swguard_fetch_memory(hit, fetch, value)))) {
		values->faults |= BIT(field);
		value->number = 0;
	} else if (fetch->type == SWGUARD_TYPE_SIGNED) {
		value->number = (s64)(value->number << spare_bits) >> spare_bits;
	} else if (fetch->type != SWGUARD_TYPE_STRING) {
		value->number = value->number << spare_bits >> spare_bits;
	}
}
