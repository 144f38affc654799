/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that users meet. docs/probes.md and several error messages quote them. */
#ifndef _SWGUARD_CORE_LIMITS_H
#define _SWGUARD_CORE_LIMITS_H

/*
 * Enough for a probe on the entry and the exit of every system call. It bounds the memory
 * that a careless glob can take, and the walk of the registry when a perf event is opened.
 */
#define SWGUARD_PROBES_MAX	1024

/* With its NUL a name fills 64 bytes, which is also the kernel's limit for a kprobe event. */
#define SWGUARD_NAME_MAX	63

/* Room for a name, a kind and a symbol of 128 bytes, yet small enough to go on the stack. */
#define SWGUARD_LINE_MAX	256

#endif /* _SWGUARD_CORE_LIMITS_H */
