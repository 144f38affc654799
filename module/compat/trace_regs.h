/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choosing where the call chain of a TRACE_EVENT() begins, for which the kernel has no interface.
 *
 * TP_fast_assign() is expanded into two functions. That for perf passes on its local "__regs", and
 * that for tracefs the member regs of its local "fbuffer". Each lacks the other's local, and writes
 * to a stand-in below instead. Nothing reads the stand-ins, so the compiler drops them. If a kernel
 * renames a local, the event still works, and its chains begin with our own frames.
 */
#ifndef _SWGUARD_COMPAT_TRACE_REGS_H
#define _SWGUARD_COMPAT_TRACE_REGS_H

#include "compat.h"

static struct pt_regs *__regs __maybe_unused;
static struct trace_event_buffer fbuffer __maybe_unused;

/* Either argument may be NULL, which leaves the choice to the kernel. */
#define swguard_trace_event_set_regs(for_perf, for_tracefs)	\
do {								\
	if (for_perf)						\
		__regs = (for_perf);				\
	swguard_event_buffer_set_regs(&fbuffer, for_tracefs);	\
} while (0)

#endif /* _SWGUARD_COMPAT_TRACE_REGS_H */
