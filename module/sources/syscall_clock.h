/* SPDX-License-Identifier: GPL-2.0 */
/* The time at which a task entered the system call that it is in, for a sysret's $duration. */
#ifndef _SWGUARD_SOURCES_SYSCALL_CLOCK_H
#define _SWGUARD_SOURCES_SYSCALL_CLOCK_H

#include "sources/syscall_table.h"

/* Time the calls that have a probe in @wanted. The callers hold swguard_registry_mutex. */
int swguard_syscall_clock_get(struct swguard_syscall_table *wanted);
void swguard_syscall_clock_put(struct swguard_syscall_table *wanted);

/* A kind's duration(). */
bool swguard_syscall_clock_read(const struct swguard_hit *hit, u64 *duration);

/* The current task's call has returned, and all its probes have been hit. */
void swguard_syscall_clock_reset(void);

#endif /* _SWGUARD_SOURCES_SYSCALL_CLOCK_H */
