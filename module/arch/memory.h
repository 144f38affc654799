/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture reads memory that may not be there, and counts in per-CPU memory. */
#ifndef _SWGUARD_ARCH_MEMORY_H
#define _SWGUARD_ARCH_MEMORY_H

#include <linux/percpu.h>
#include <asm/local64.h>

#include "compat/uaccess.h"

/* If one byte of an aligned block of this size can be read, all can. An MTE tag covers 16 bytes. */
#define SWGUARD_READABLE_BLOCK	(IS_ENABLED(CONFIG_ARM64_MTE) ? 16 : PAGE_SIZE)

/* Where an address tells which space it is in, a plain fetch reads either, as in kprobe_events. */
static __always_inline bool swguard_is_user_address(unsigned long addr)
{
	return (IS_ENABLED(CONFIG_ARCH_HAS_NON_OVERLAPPING_ADDRESS_SPACE) ||
		IS_ENABLED(CONFIG_X86_64)) && swguard_untagged(addr) < TASK_SIZE_MAX;
}

/*
 * swguard_may_read_inline() says whether copy_from_kernel_nofault() would surely try to read 8
 * bytes at an address, so that the inline __get_kernel_nofault() may. x86-64 refuses user space,
 * what is not canonical, and the vsyscall page. With SWGUARD_READ_BIAS added, an address wraps from
 * just below that page on, so one comparison rules out all three. The few others that it rules out
 * take the call.
 */
#ifdef CONFIG_X86_64
#include <asm/vsyscall.h>

#define SWGUARD_READ_BIAS		(sizeof(u64) - VSYSCALL_ADDR)
#define swguard_may_read_inline(addr) \
	(SWGUARD_CAN_READ_INLINE && (addr) + SWGUARD_READ_BIAS >= PAGE_OFFSET)
#else
#define SWGUARD_READ_BIAS		0UL
#define swguard_may_read_inline(addr) \
	(SWGUARD_CAN_READ_INLINE && IS_ENABLED(CONFIG_ARM64) && !swguard_is_user_address(addr))
#endif

/*
 * copy_from_user_nofault() refuses an address that has a tag. On arm64 the read itself has to keep
 * the tag, which MTE may check. The caller has page faults disabled.
 */
static __always_inline long swguard_read_user(void *to, unsigned long addr, size_t size)
{
	const void __user *plain = (const void __user *)swguard_untagged(addr);

	if (!IS_ENABLED(CONFIG_ARM64) || (unsigned long)plain == addr)
		return copy_from_user_nofault(to, plain, size);
	if (!access_ok(plain, size))
		return -EFAULT;
	return __copy_from_user_inatomic(to, (const void __user *)addr, size);
}

/* The caller has preemption off. x86-64 does this in one instruction. */
static __always_inline void swguard_cpu_local64_inc(local64_t __percpu *counter)
{
#ifdef CONFIG_X86_64
	this_cpu_inc(counter->a.a.counter);
#else
	local64_inc(raw_cpu_ptr(counter));
#endif
}

#endif /* _SWGUARD_ARCH_MEMORY_H */
