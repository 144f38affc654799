/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading memory in a hit. This runs with preemption off, at any level, so a page that is not
 * present is a fault, and is not paged in. Each function returns false after a fault.
 */
#ifndef _SWGUARD_FIELDS_READ_H
#define _SWGUARD_FIELDS_READ_H

#include <linux/uaccess.h>

#include "arch/memory.h"

static __always_inline bool swguard_read(void *to, unsigned long addr, size_t size, bool in_user)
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

#define swguard_read_as(type, number, addr, label)		\
do {								\
	type __value;						\
								\
	__get_kernel_nofault(&__value, (type *)(addr), type, label);	\
	*(number) = __value;					\
} while (0)

/*
 * Read an unsigned number of 1, 2, 4 or 8 bytes without a call. The caller has disabled page
 * faults, and has asked swguard_may_read_inline().
 */
static __always_inline bool swguard_read_inline(u64 *number, unsigned long addr, unsigned int size)
{
	if (likely(size == 8))
		swguard_read_as(u64, number, addr, fault);
	else if (likely(size == 4))
		swguard_read_as(u32, number, addr, fault);
	else if (size == 2)
		swguard_read_as(u16, number, addr, fault);
	else
		swguard_read_as(u8, number, addr, fault);
	return true;
fault:
	return false;
}

/* Read such a number from memory that is known to be there. */
static __always_inline u64 swguard_number_load(const void *from, unsigned int size)
{
	switch (size) {
	case 1:
		return *(const u8 *)from;
	case 2:
		return *(const u16 *)from;
	case 4:
		return *(const u32 *)from;
	default:
		return *(const u64 *)from;
	}
}

/* Write such a number, at any alignment. */
static __always_inline void swguard_number_store(void *to, unsigned int size, u64 number)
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

/* Read such a number from any address. @number is not on the stack, which would cost a canary. */
static __always_inline bool swguard_read_number(u64 *number, unsigned long addr, unsigned int size,
						bool in_user)
{
	bool done;

	if (likely(!in_user && swguard_may_read_inline(addr))) {
		pagefault_disable();
		done = swguard_read_inline(number, addr, size);
		pagefault_enable();
		return done;
	}
	done = swguard_read(number, addr, size, in_user);
	*number = swguard_number_load(number, size);
	return done;
}

#endif /* _SWGUARD_FIELDS_READ_H */
