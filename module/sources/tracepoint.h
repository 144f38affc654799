/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_TRACEPOINT_H
#define _SWGUARD_SOURCES_TRACEPOINT_H

#include <linux/tracepoint.h>

/* The callback that we register on a tracepoint for its probes without fields. */
void swguard_tracepoint_hit(void *data);

/*
 * Returns the first tracepoint of this name, or NULL. The caller holds swguard_registry_mutex,
 * which keeps the tracepoint's module from being freed.
 */
struct tracepoint *swguard_tracepoint_find(const char *name);

#endif /* _SWGUARD_SOURCES_TRACEPOINT_H */
