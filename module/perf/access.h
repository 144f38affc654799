/* SPDX-License-Identifier: GPL-2.0 */
/* What any perf event of ours is checked for: those of the PMU, and those on our trace events. */
#ifndef _SWGUARD_PERF_ACCESS_H
#define _SWGUARD_PERF_ACCESS_H

#include <linux/capability.h>
#include <linux/perf_event.h>
#include <linux/security.h>

#include "compat/base.h"
#include "compat/perf.h"
#include "core/cause.h"

/*
 * Even a count tells what is in the kernel's memory, if a filter decides it. So this ignores
 * perf_event_paranoid. It is not for an inherited event, which has its parent's permission.
 */
static inline int swguard_access_check(struct perf_event *event, const char **cause)
{
	if (!perfmon_capable())
		return swguard_fail(cause, -EACCES, "the caller lacks CAP_PERFMON");
	/* A raw record can hold kernel registers. */
	if ((event->attr.sample_type & PERF_SAMPLE_RAW) && security_locked_down(LOCKDOWN_PERF))
		return swguard_fail(cause, -EPERM, "lockdown denies raw records");
	/* perf warns if such an event overflows twice before its task is back in user space. */
	if (event->attr.exclude_kernel && swguard_event_has_trap(event))
		return swguard_fail(cause, -EINVAL, "sigtrap cannot be used with exclude_kernel");
	return 0;
}

#endif /* _SWGUARD_PERF_ACCESS_H */
