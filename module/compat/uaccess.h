/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in reading memory that may not be mapped. */
#ifndef _SWGUARD_COMPAT_UACCESS_H
#define _SWGUARD_COMPAT_UACCESS_H

#include <linux/uaccess.h>

#include "features.h"

#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX	TASK_SIZE
#endif

#ifdef __get_kernel_nofault
#define SWGUARD_CAN_READ_INLINE	1
#else
#define SWGUARD_CAN_READ_INLINE	0
#define __get_kernel_nofault(to, from, type, label)	({ goto label; })
#endif

/* An address without the tag that user space may keep in its upper bits. */
#ifdef untagged_addr
#define swguard_untagged(addr)	untagged_addr(addr)
#else
#define swguard_untagged(addr)	(addr)
#endif

/*
 * On x86-64, the older probe_kernel_read() tries any address. It warns of one that is not
 * canonical, and can oops in the vsyscall page. It reads user space too, and has to, because
 * probe_user_read() warns whenever it is called in an interrupt.
 */
#if !defined(HAVE_USER_NOFAULT) && defined(CONFIG_X86_64)
#undef copy_from_kernel_nofault
static __always_inline long copy_from_kernel_nofault(void *to, const void *from, size_t size)
{
	unsigned long addr = (unsigned long)from;

	if (addr < -BIT(__VIRTUAL_MASK_SHIFT) || (addr & PAGE_MASK) == VSYSCALL_ADDR)
		return -ERANGE;
	return probe_kernel_read(to, from, size);
}

static __always_inline long copy_from_user_nofault(void *to, const void __user *from, size_t size)
{
	if ((unsigned long)from > TASK_SIZE_MAX - size)
		return -EFAULT;
	return probe_kernel_read(to, (const void __force *)from, size);
}
#elif !defined(HAVE_USER_NOFAULT)
#define copy_from_user_nofault	probe_user_read
#endif

#endif /* _SWGUARD_COMPAT_UACCESS_H */
