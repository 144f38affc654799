/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_SAMPLE_H
#define _SWGUARD_PERF_SAMPLE_H

#include <linux/perf_event.h>
#include <swguard/record.h>

#include "compat/base.h"
#include "compat/perf.h"
#include "core/hit.h"

/* The kernel has perf_tp_event() only if it has both perf and trace events. */
#define SWGUARD_CAN_SAMPLE	(IS_ENABLED(CONFIG_PERF_EVENTS) && IS_ENABLED(CONFIG_EVENT_TRACING))

/* Bits of swguard_sampler.checks. */
#define SWGUARD_SAMPLER_IN_LIMITED	BIT(0)	/* a sample under a refresh limit is being taken */
#define SWGUARD_SAMPLER_SIGTRAP		BIT(1)	/* the event has attr.sigtrap */

/**
 * struct swguard_sampler - the sampling state of one perf event
 * @hits_left: how many more hits end the current period. The hit that finds 1 here is
 *             sampled, and starts the next period. It is never 0 once the event has started.
 * @period: the length of the current period, which its sample reports
 * @every_hit: the event has a fixed period of 1, for which perf ignores hw.period_left
 * @checks: SWGUARD_SAMPLER_* bits. While any is set, samples take swguard_sample_checked().
 * @limit_reached: the refresh limit has run out, so the event must not be started again
 *                 until perf has disabled it and added it anew
 * @output: the overflow handler that perf gave the event, which writes a sample
 */
struct swguard_sampler {
	local64_t hits_left;
	u64 period;
	bool every_hit;
	u8 checks;
	bool limit_reached;
	perf_overflow_handler_t output;
};

/* The arguments of perf_tp_event() for one sample. */
struct swguard_sample {
	struct pt_regs *regs, own_regs;	/* the second is for a hit without suitable registers */
	void *raw;			/* the hit's record, or no_record */
	int raw_size;			/* 0 without PERF_SAMPLE_RAW */
	/* perf writes a trace entry even if it outputs no raw data. */
	u64 no_record[sizeof_field(struct swguard_record, reserved) / sizeof(u64)];
};

void swguard_sample_take(struct swguard_sampler *sampler, struct perf_event *event,
			 struct swguard_hit *hit, u64 period, struct swguard_sample *sample);

/*
 * Move one hit on in the period. Returns true if that ends the period, whose length is then in
 * *period. An interrupt can run this function for the same event at any point. The cmpxchg makes
 * sure that exactly one hit ends each period.
 */
static __always_inline bool swguard_sampler_advance(struct swguard_sampler *sampler,
						    struct perf_event *event, u64 *period)
{
	s64 left, next;

	do {
		left = local64_read(&sampler->hits_left);
		*period = READ_ONCE(sampler->period);
		next = left > 1 ? left - 1 : READ_ONCE(event->hw.sample_period);
	} while (next != left && local64_cmpxchg(&sampler->hits_left, left, next) != left);

	if (left > 1)
		return false;
	WRITE_ONCE(sampler->period, next);
	return true;
}

/* Count a hit, and sample it if it ends a period. */
static __always_inline void swguard_sampler_hit(struct swguard_sampler *sampler,
						struct perf_event *event, struct swguard_hit *hit)
{
	/*
	 * This is declared here because the caller's frame has a stack canary already, and a second
	 * in swguard_sample_take() would slow every sample. So would clearing own_regs.
	 */
	struct swguard_sample sample __uninitialized;
	u64 period = 1;

	if (sampler->every_hit || swguard_sampler_advance(sampler, event, &period))
		swguard_sample_take(sampler, event, hit, period, &sample);
	else
		local64_inc(&event->count);
}

void swguard_sampler_start(struct swguard_sampler *sampler, struct perf_event *event);
void swguard_sampler_init(struct swguard_sampler *sampler, struct perf_event *event,
			  const struct swguard_sampler *parent);

#endif /* _SWGUARD_PERF_SAMPLE_H */
