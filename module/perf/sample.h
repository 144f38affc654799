/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_SAMPLE_H
#define _SWGUARD_PERF_SAMPLE_H

#include <linux/perf_event.h>

#include "core/probe.h"

/* perf_tp_event() comes with trace events. */
#define SWGUARD_CAN_SAMPLE	(IS_ENABLED(CONFIG_PERF_EVENTS) && IS_ENABLED(CONFIG_EVENT_TRACING))

/* Reasons why a sample cannot go straight to perf. */
#define SWGUARD_CARE_LIMITED	BIT(0)	/* one that counts against a refresh limit is under way */
#define SWGUARD_CARE_SIGTRAP	BIT(1)	/* the event has attr.sigtrap */

/* The sampling side of one perf event, whose pmu_private points here. */
struct swguard_sampler {
	local64_t left;		/* hits until the next sample, that one included; never 0 */
	u64 period;		/* what left started from */
	struct hlist_head just_this;	/* the list that perf_tp_event() takes */
	bool every_hit;		/* at a fixed period of 1, perf keeps no period of its own */
	u8 care;		/* SWGUARD_CARE_* */
	bool spent;		/* the limit ran out; perf will take the event off the CPU */
	perf_overflow_handler_t output;
};

void swguard_sample_take(struct swguard_sampler *sampler, struct perf_event *event,
			 struct swguard_hit *hit, u64 period);

/* Count a hit, and sample it if it ends a period. However levels nest here, just one does. */
static __always_inline void swguard_sampler_hit(struct swguard_sampler *sampler,
						struct perf_event *event, struct swguard_hit *hit)
{
	s64 left, next;
	u64 period;

	do {
		left = local64_read(&sampler->left);
		period = READ_ONCE(sampler->period);
		next = left > 1 ? left - 1 : READ_ONCE(event->hw.sample_period);
	} while (next != left && local64_cmpxchg(&sampler->left, left, next) != left);

	if (left > 1) {
		local64_inc(&event->count);
		return;
	}
	WRITE_ONCE(sampler->period, next);
	swguard_sample_take(sampler, event, hit, period);
}

void swguard_sampler_start(struct swguard_sampler *sampler, struct perf_event *event);
void swguard_sampler_init(struct swguard_sampler *sampler, struct perf_event *event,
			  const struct swguard_sampler *parent);

#endif /* _SWGUARD_PERF_SAMPLE_H */
