/* SPDX-License-Identifier: GPL-2.0 */
/* How a test program asks swg_layout.ko what swguard makes of members in the kernel's BTF. */
#ifndef _SWG_LAYOUT_ABI_H
#define _SWG_LAYOUT_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

struct swg_place {
	__u64 bit, bits;
	__u32 is_signed;
};

struct swg_question {
	/*
	 * A struct's tag or typedef, its size or 0, how many such to pass over, and what would
	 * follow "->".
	 */
	char tag[80], path[256];
	__u32 is_typedef, size, nth;

	/* The member as it is declared; and, if it is a number, as a hit would read it. */
	__s32 err;
	struct swg_place declared, read;
};

#define SWG_QUESTIONS	8192
#define SWG_ASK		_IO('s', 21)	/* of that many questions. An empty tag is none. */

#endif /* _SWG_LAYOUT_ABI_H */
