/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of these functions hold swguard_registry_mutex, and test SWGUARD_CAN_HOOK_STUBS. */
#ifndef _SWGUARD_SOURCES_TRACEPOINT_STUB_H
#define _SWGUARD_SOURCES_TRACEPOINT_STUB_H

#include <linux/tracepoint.h>

#include "core/probe.h"

int swguard_stub_is_traceable(struct tracepoint *tracepoint);
int swguard_stub_link(struct swguard_probe *probe, struct tracepoint *tracepoint);
int swguard_stub_hook_all(void);
void swguard_stub_release_unused(void);

#endif /* _SWGUARD_SOURCES_TRACEPOINT_STUB_H */
