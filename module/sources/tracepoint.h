/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_TRACEPOINT_H
#define _SWGUARD_SOURCES_TRACEPOINT_H

#include <linux/tracepoint.h>

void swguard_tracepoint_hit(void *data);

/* With swguard_registry_mutex, which keeps a module's tracepoint from going. */
struct tracepoint *swguard_tracepoint_find(const char *name);

#endif /* _SWGUARD_SOURCES_TRACEPOINT_H */
