/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_KIND_LIST_H
#define _SWGUARD_CONTROL_KIND_LIST_H

#include "core/probe.h"

extern const struct swguard_kind swguard_tracepoint_kind, swguard_kprobe_kind,
	swguard_kretprobe_kind, swguard_syscall_kind, swguard_sysret_kind, swguard_function_kind;

const struct swguard_kind *swguard_kind_find(const char *name, const char **cause);

#endif /* _SWGUARD_CONTROL_KIND_LIST_H */
