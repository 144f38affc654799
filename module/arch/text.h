/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture has at the start of a function. */
#ifndef _SWGUARD_ARCH_TEXT_H
#define _SWGUARD_ARCH_TEXT_H

#include "compat/uaccess.h"

/* The size of the endbr or bti with which a function may begin. */
#define SWGUARD_LANDING_PAD	4

/* The greatest offset in a function at which ftrace's call site can begin. */
#define SWGUARD_CALL_SITE_MAX	(IS_ENABLED(CONFIG_X86_64) ? 4 : IS_ENABLED(CONFIG_ARM64) ? 8 : 32)

/* A hook at a function's entry lies within this many bytes of its start. */
#define SWGUARD_ENTRY_SIZE	(SWGUARD_CALL_SITE_MAX + SWGUARD_LANDING_PAD)

/* Whether a frame of a stack trace is that of the hook at @entry, after its call or breakpoint. */
static __always_inline bool swguard_is_entry_frame(unsigned long frame, unsigned long entry)
{
	return frame - entry <= SWGUARD_ENTRY_SIZE + 1;
}

/* For a function that ftrace can trace: whether a kprobe at this offset runs from its call site. */
static inline bool swguard_kprobe_uses_ftrace(unsigned long function, unsigned long offset)
{
	return IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) &&
	       (!offset || (IS_ENABLED(CONFIG_X86_KERNEL_IBT) && offset == SWGUARD_LANDING_PAD));
}

#ifdef CONFIG_FUNCTION_PADDING_BYTES
#define SWGUARD_PADDING	CONFIG_FUNCTION_PADDING_BYTES
#else
#define SWGUARD_PADDING	1
#endif

/* Whether x86's unpatched padding before a function, which has a __pfx_ symbol, begins here. */
static inline bool swguard_is_padding(unsigned long addr)
{
	u8 bytes[SWGUARD_PADDING];

	return IS_ENABLED(CONFIG_PREFIX_SYMBOLS) &&
	       !copy_from_kernel_nofault(bytes, (void *)addr, sizeof(bytes)) &&
	       !memchr_inv(bytes, 0x90, sizeof(bytes));
}

#endif /* _SWGUARD_ARCH_TEXT_H */
