/* SPDX-License-Identifier: GPL-2.0 */
/* The trace event swguard:swguard_hit as an output. Its fields are in hit_event_def.h. */
#ifndef _SWGUARD_FIELDS_HIT_EVENT_H
#define _SWGUARD_FIELDS_HIT_EVENT_H

#include "core/hit.h"

void swguard_hit_event_fire(struct swguard_hit *hit);
void swguard_hit_event_init(void *tracepoint_handler);

#endif /* _SWGUARD_FIELDS_HIT_EVENT_H */
