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
 * @hits: how many hits the current period has had. The hit that brings that to hw.sample_period, or
 *        beyond it if perf has shortened the period meanwhile, is sampled and reports the number.
 * @every_hit: the event has a fixed period of 1, for which perf ignores hw.period_left
 * @checks: SWGUARD_SAMPLER_* bits. While any is set, samples take swguard_sample_checked().
 * @limit_reached: the refresh limit has run out, so the event must not be started again
 *                 until perf has disabled it and added it anew
 * @output: the overflow handler that perf gave the event, which writes a sample
 */
struct swguard_sampler {
	local64_t hits;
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
 * *period. At any point an interrupt can run this function for the same event, or change
 * hw.sample_period. All the state is one word, so the cmpxchg gives each hit to exactly one period.
 */
static __always_inline bool swguard_sampler_advance(struct swguard_sampler *sampler,
						    struct perf_event *event, u64 *period)
{
	u64 hits;
	bool ends;

	do {
		hits = local64_read(&sampler->hits);
		ends = hits + 1 >= READ_ONCE(event->hw.sample_period);
	} while (local64_cmpxchg(&sampler->hits, hits, ends ? 0 : hits + 1) != hits);

	*period = hits + 1;
	return ends;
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
