/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that users meet. docs/probes.md and several error messages quote them. */
#ifndef _SWGUARD_CORE_LIMITS_H
#define _SWGUARD_CORE_LIMITS_H

/*
 * Enough for a probe on the entry and the exit of every system call. It bounds the memory that a
 * careless glob can take, and the walk of the registry when a perf event is opened.
 */
#define SWGUARD_PROBES_MAX	1024

/* With its NUL a name fills 64 bytes, which is also the kernel's limit for a kprobe event. */
#define SWGUARD_NAME_MAX	63

/* Room for a module and a symbol of 128 bytes, yet small enough to go on the stack. */
#define SWGUARD_TARGET_MAX	256

/* Room for a target, all its fields and a filter. tracefs allows a line no more either. */
#define SWGUARD_LINE_MAX	4096

/* These three bound the work of a hit. */
#define SWGUARD_FIELDS_MAX	64
#define SWGUARD_STEPS_MAX	16
#define SWGUARD_COMPARISONS_MAX	16

/* The kernel's limit for an array. With the second, the fields fit any entry, and swguard_hit. */
#define SWGUARD_ELEMENTS_MAX	64
#define SWGUARD_ARRAY_BYTES_MAX	512

/* The kernel's limits for a name in kprobe_events, and for a string in a histogram. */
#define SWGUARD_FIELD_NAME_MAX	32
#define SWGUARD_STRING_MAX	255

/* The highest maxactive that kprobe_events takes. */
#define SWGUARD_MAXACTIVE_MAX	4096

#endif /* _SWGUARD_CORE_LIMITS_H */
