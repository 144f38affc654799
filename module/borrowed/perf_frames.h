/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_BORROWED_PERF_FRAMES_H
#define _SWGUARD_BORROWED_PERF_FRAMES_H

#include <linux/types.h>

/* Whether the kernel has the drivers of Intel's PEBS and of AMD's IBS. */
#define SWGUARD_HAS_PEBS	IS_ENABLED(CONFIG_CPU_SUP_INTEL)
#define SWGUARD_HAS_IBS	(IS_ENABLED(CONFIG_CPU_SUP_AMD) && IS_ENABLED(CONFIG_X86_LOCAL_APIC))

/* What a frame on the stack says about a sample of perf's. */
enum swguard_role {
	SWGUARD_OTHER,		/* nothing */
	SWGUARD_OVERFLOW,	/* perf is handling a sample; the caller's frame tells which sort */
	SWGUARD_CLOCK,		/* the sample is of cpu-clock or task-clock */
	SWGUARD_SOFTWARE,	/* the sample is of a software event or a tracepoint */
	SWGUARD_HARDWARE,	/* the sample is of a hardware counter */
	SWGUARD_OUTPUT,		/* a call chain is in use outside __perf_event_overflow() */
};

enum swguard_role swguard_perf_frame_role(unsigned long addr);
void swguard_perf_frames_init(void);

#endif /* _SWGUARD_BORROWED_PERF_FRAMES_H */
