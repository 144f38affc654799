/* SPDX-License-Identifier: GPL-2.0 */
/* How test programs and the benchmark drive swg_sweeps.ko. */
#ifndef _SWG_SWEEPS_ABI_H
#define _SWG_SWEEPS_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* As SWGUARD_STRIKE_*, which user space cannot include. */
#define BY_SOFTIRQ	0x01
#define BY_HARDIRQ	0x02
#define BY_NMI		0x04
#define BY_PREEMPT	0x08
#define BY_MIGRATE	0x10
#define BY_CPU		0x20
#define BY_ANY		0x3f

/* The parameter of the subjects in sweeps_races.h. */
enum { SWG_RACY, SWG_SOUND };

/* The parameter of the subject "firing": the flags of struct swg_fire, and these. */
#define FIRING_FOR_USER		0x100	/* SWG_NEXT does the setup, the intruder and the check */
#define FIRING_GETPPID		0x200	/* it also makes the hits of a call of getppid() */

struct swg_sweep {
	char name[32];
	__u32 parameter, strikes, level, only;
	__u64 address;		/* for FIRING_GETPPID: of the system call's wrapper */
	__u64 stress_ns;	/* for SWG_STRESS: how long to go on */

	__s32 err;
	__u32 places, skipped, failures, trial, strike;
	__u32 trials;		/* how often the check was called */
	__u64 ip;
	__u64 seen;		/* whatever the subject says */
	char message[320];
};

enum swg_step { SWG_SETUP, SWG_INTRUDE, SWG_CHECK, SWG_END };

#define SWG_SWEEP	_IOWR('w', 1, struct swg_sweep)
#define SWG_STRESS	_IOWR('w', 2, struct swg_sweep)	/* by a timer; sets trials and failures */
#define SWG_NEXT	_IO('w', 3)	/* waits for a step, and returns it */
#define SWG_DONE	_IO('w', 4)	/* ends that step; the argument is the check's verdict */

#endif /* _SWG_SWEEPS_ABI_H */
