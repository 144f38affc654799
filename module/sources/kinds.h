/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of probe. Each is defined in the file of its name, if the kernel supports it. */
#ifndef _SWGUARD_SOURCES_KINDS_H
#define _SWGUARD_SOURCES_KINDS_H

#include "core/kind.h"

extern const struct swguard_kind swguard_created_kind;
extern const struct swguard_kind swguard_function_kind;
extern const struct swguard_kind swguard_kprobe_kind;
extern const struct swguard_kind swguard_kretprobe_kind;
extern const struct swguard_kind swguard_reentry_kind;
extern const struct swguard_kind swguard_syscall_kind;
extern const struct swguard_kind swguard_sysret_kind;
extern const struct swguard_kind swguard_tracepoint_kind;
extern const struct swguard_kind swguard_within_kind;

/* Whether reentry and within are there. A tracepoint tells them that a task has ended. */
#define SWGUARD_HAS_OPEN_CALLS	(IS_ENABLED(CONFIG_KRETPROBES) && IS_ENABLED(CONFIG_TRACEPOINTS))
#define SWGUARD_NO_OPEN_CALLS	"the kernel was built without CONFIG_KRETPROBES or CONFIG_TRACEPOINTS"

/* The callback that we register on a tracepoint for its probes without fields. */
void swguard_tracepoint_hit(void *data);

#endif /* _SWGUARD_SOURCES_KINDS_H */
