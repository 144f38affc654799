/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_WRAPPER_H
#define _SWGUARD_SOURCES_SYSCALL_WRAPPER_H

#include "compat/wrappers.h"
#include "core/probe.h"

/*
 * These are built only if SWGUARD_CAN_HOOK_WRAPPERS. Their callers hold swguard_registry_mutex.
 * A probe goes through get, link, unlink and put, and may go straight from get to put.
 */
int swguard_wrapper_get(long nr);
int swguard_wrapper_link(struct swguard_probe *probe);
void swguard_wrapper_unlink(struct swguard_probe *probe);
void swguard_wrapper_put(long nr);
void swguard_wrapper_release_unused(void);

#endif /* _SWGUARD_SOURCES_SYSCALL_WRAPPER_H */
