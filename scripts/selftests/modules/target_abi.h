/* SPDX-License-Identifier: GPL-2.0 */
/* How test programs drive swg_target.ko, swg_client.ko and swg_adopter.ko. */
#ifndef _SWG_TARGET_ABI_H
#define _SWG_TARGET_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/*
 * One firing is swg_target(flags, serial, size, offset, 4, 5), which returns
 * serial + 1. It passes the same on to swg_inner(), and that fires the
 * tracepoint swg_tick, from which the client emits size bytes. So does the
 * adopter, if it is loaded, under its own guard. swg_target() then calls
 * swg_untraced(serial), where a kprobe has to be a breakpoint or a jump.
 */
#define FIRE_IRQS_OFF	0x01	/* all firings, with interrupts off */
#define FIRE_RECURSE	0x02	/* the client fires again while it holds the guard */
#define FIRE_NEST	0x04	/* the client lets each higher level fire halfway through */
#define FIRE_OWN_DATA	0x08	/* the client's data is not in its scratch buffer */
#define FIRE_VERIFY	0x10	/* the client checks all of its scratch after emitting */
#define FIRE_BAD_PUTS	0x20	/* the client makes every sort of wrong put */
#define FIRE_REENTER	0x40	/* the adopter fires again while it holds its own guard */
#define FIRE_IN_SCRATCH	0x80	/* the adopter emits from the scratch buffer, and checks that */

#define OWN_FIRST_BYTE	0xa5

struct swg_fire {
	__u32 level, count, flags;
	__u32 size, offset;	/* of the client's data, in its scratch buffer */
};

/* A timer on the caller's CPU that fires from its interrupt. */
#define NOISE_NMI	0x1	/* and again from an NMI */

struct swg_noise {
	__u32 min_ns, spread_ns;	/* a min_ns of 0 stops it */
	__u32 flags, size;
};

struct swg_totals {
	__u64 fired[4];		/* by level */
	__u64 intrusions;	/* firings from noise that landed inside a task-level firing */
	__u64 faults;		/* that the client found */
};

/*
 * Things to fetch. SWG_SHOW calls swg_show_facts(facts, 2, 3, 4, 5, 6, 7, 8) with a copy in the
 * kernel. That fires the tracepoint swg_show(facts, 2, 3, 4), and returns the result as an int.
 */
struct swg_facts {
	__u64 numbers[4];	/* at offset 0 */
	__u64 self;		/* 32: the address of this copy */
	__u64 user;		/* 40: any address in user space */
	__s32 result;		/* 48 */
	__u16 level;		/* 52: at which to make the call */
	__u16 spin_ms;		/* 54: how long the call takes */
	char texts[2][300];	/* 56 and 356 */
};

/* The data of the adopter's typed probe. It is packed so that most members are not aligned. */
struct swg_typed {
	__s8 tiny;
	__u64 serial;
	__s32 err;
	struct {
		__u16 len;
	} head;
	void *pointer;
	char full[4];
	char text[300];
} __packed;

#define SWG_FIRE	_IOW('s', 1, struct swg_fire)
#define SWG_NOISE	_IOW('s', 2, struct swg_noise)
#define SWG_TOTALS	_IOR('s', 3, struct swg_totals)
#define SWG_SLEEP	_IO('s', 5)	/* in swg_sleeper(), so many calls deep, until SWG_WAKE */
#define SWG_SLEEPERS	_IO('s', 6)	/* returns how many there are */
#define SWG_WAKE	_IO('s', 7)
#define SWG_SHOW	_IOW('s', 8, struct swg_facts)
#define SWG_IN_KPROBE	_IO('s', 9)	/* one firing, from the handler of a kprobe */
#define SWG_DIVE	_IO('s', 10)	/* swg_sleeper() at its deepest, while no other task runs */

#define SWG_DEPTH_MAX	64UL

/* The client's data begins with any byte. The rest follows from it, and from the level. */
static inline __u8 swg_data_byte(__u8 first, unsigned int level, unsigned int i)
{
	return first + i * (2 * level + 1);
}

#endif /* _SWG_TARGET_ABI_H */
