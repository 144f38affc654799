/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_WRAPPER_H
#define _SWGUARD_SOURCES_SYSCALL_WRAPPER_H

#include "core/probe.h"
#include "sources/call_table.h"

/* The function that the kernel calls for one system-call number. */
struct swguard_wrapper {
	unsigned long start;	/* or 0 if it is not known */
	unsigned long ip;	/* ftrace's call site in it, or 0 */
	enum swguard_site_type type;
	bool unimplemented;	/* it is sys_ni_syscall()'s, and serves many numbers */
	bool looked_up;
};

/*
 * These are built only if SWGUARD_CAN_HOOK_WRAPPERS. Their callers hold swguard_registry_mutex. The
 * first returns NULL if there is no memory.
 */
const struct swguard_wrapper *swguard_wrapper_find(long nr);

/* Catch an unimplemented call by a kprobe. To undo that, delete site_node, and flush. */
int swguard_wrapper_kprobe_add(struct swguard_probe *probe, const struct swguard_wrapper *wrapper,
			       const char **cause);
void swguard_wrapper_kprobe_flush(void);

#endif /* _SWGUARD_SOURCES_SYSCALL_WRAPPER_H */
