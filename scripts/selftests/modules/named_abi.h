/* SPDX-License-Identifier: GPL-2.0 */
/* How test programs drive swg_named.ko, whose functions have arguments of every sort. */
#ifndef _SWG_NAMED_ABI_H
#define _SWG_NAMED_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>
#ifndef __KERNEL__
#include <stdbool.h>
#endif

enum swg_colour { SWG_RED = 1, SWG_BLUE = -2 };

struct swg_pair {
	long first;
	short second, third;
};

struct swg_odd {
	__u8 pad;
	__u32 word;
	__u64 three:3;
	__s64 across:41;
} __packed;

struct swg_things {
	__s8 tiny;
	__u8 byte;
	__s16 half;
	__u16 port;
	__s32 word;
	__u32 uword;
	__s64 wide;
	__u64 uwide;
	int low:3;
	unsigned int mid:7;
	long long high:40;
	bool flag;
	enum swg_colour colour;
	union {
		__u32 both;
		struct {
			__u16 lower, upper;
		};
	};
	char full[4], comm[16];
	__s16 row[3];
	struct swg_odd odd;
	struct swg_pair pairs[2];
	/* The module points these at its copy, at its comm and at swg_nothing(). */
	struct swg_things *self;
	const char *text;
	char *buffer;
	void (*call)(void);
	/* It leaves this one alone. */
	struct swg_things *wild;
	int level;
};

/* Call each function of named.c once, at the level that the things have. */
#define SWG_NAME_THINGS	_IOW('s', 20, struct swg_things)

#endif /* _SWG_NAMED_ABI_H */
