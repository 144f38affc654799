/* SPDX-License-Identifier: GPL-2.0 */
/* The trace event swguard:swguard_hit as an output. Its fields are in hit_event_def.h. */
#ifndef _SWGUARD_TRACE_HIT_EVENT_H
#define _SWGUARD_TRACE_HIT_EVENT_H

#include "core/hit.h"

void swguard_hit_event_fire(struct swguard_hit *hit);
void swguard_hit_event_init(void *tracepoint_handler);

/* For swguard_event_mutex_run(). It is built if SWGUARD_CAN_ADD_EVENTS. */
struct trace_event_call *swguard_hit_event_call(void);

#endif /* _SWGUARD_TRACE_HIT_EVENT_H */
