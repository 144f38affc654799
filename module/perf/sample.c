// SPDX-License-Identifier: GPL-2.0
/*
 * Handing a sample to perf.
 *
 * perf_tp_event() could count every hit and keep the period, but it costs several times what we do,
 * and with PERF_SAMPLE_PERIOD it samples every hit whatever the period. So sample.h counts hits and
 * keeps the period, and calls this file only when a sample is due. We then set the event up so that
 * perf counts that one hit and takes one sample: borrowed/perf_overflow.h lists what that assumes.
 */

#include <linux/trace_events.h>

#include "borrowed/bpf_busy.h"
#include "borrowed/perf_context.h"
#include "borrowed/perf_overflow.h"
#include "core/probe.h"
#include "core/record.h"
#include "perf/nesting.h"
#include "perf/regs.h"
#include "perf/sample.h"
#include "perf/storm.h"
#include "perf/trap.h"

/* perf_trace_buf_update() takes the start of the raw data for a trace entry, and fills that in. */
static_assert(offsetof(struct swguard_record, reserved) == 0);
static_assert(sizeof(struct trace_entry) <= sizeof_field(struct swguard_record, reserved));

/* Whether perf_swevent_event() reports the count that it was passed as the sample's period. */
static __always_inline bool swguard_sample_reports_count(const struct perf_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_PERIOD) && !event->attr.freq;
}

/* The overflow handler of an event that swguard_sample_reports_count(). It corrects the period. */
static void __hit_path swguard_sample_output(struct perf_event *event,
					     struct perf_sample_data *data, struct pt_regs *regs)
{
	struct swguard_sampler *sampler = event->pmu_private;

	data->period = event->hw.last_period;
	sampler->output(event, data, regs);
}

/*
 * Take a sample by making it look to perf_swevent_event() as if this hit ends a period: that
 * function overflows once hw.period_left is no longer negative, and reports hw.last_period. An NMI
 * can sample the same event in the middle of this, so both are put back as they were.
 */
static noinline bool __hit_path swguard_sample_end_period(struct perf_event *event, u64 period,
							  struct swguard_sample *sample)
{
	struct hw_perf_event *hw = &event->hw;
	s64 period_left = local64_read(&hw->period_left);
	u64 last_period = hw->last_period, recounted = 0;
	bool taken;

	/*
	 * A BPF program sees the period before swguard_sample_output() can correct it. So pass perf
	 * the whole period as the count, and first take back the hits that we have counted.
	 */
	if (unlikely(swguard_event_has_bpf(event)) && swguard_sample_reports_count(event))
		recounted = period - 1;
	local64_sub(recounted, &event->count);
	local64_set(&hw->period_left, -1);
	hw->last_period = period;

	taken = swguard_perf_overflow(event, 1 + recounted, sample->regs, sample->raw,
				      sample->raw_size);

	hw->last_period = last_period;
	local64_set(&hw->period_left, period_left);
	if (unlikely(!taken))
		local64_add(recounted, &event->count);
	return taken;
}

static __always_inline bool swguard_sample_directly(struct swguard_sampler *sampler,
						    struct perf_event *event, u64 period,
						    struct swguard_sample *sample)
{
	int rctx;

	if (unlikely(swguard_pmu_is_disabled(event->pmu)))
		return false;
	rctx = perf_swevent_get_recursion_context();
	if (unlikely(rctx < 0))
		return false;
	/* Of the trace entry that perf_tp_event() would write, only the pid describes the hit. */
	((struct trace_entry *)sample->raw)->pid = current->pid;
	local64_inc(&event->count);
	swguard_direct_sample(event, sampler->output, period, sample->regs, sample->raw,
			      sample->raw_size);
	swguard_perf_put_context(rctx, sample->no_record, 0);
	return true;
}

/* Returns whether the sample was taken, and the hit counted. @direct allows direct.h. */
static __always_inline bool swguard_sample_submit(struct swguard_sampler *sampler,
						  struct perf_event *event, u64 period,
						  struct swguard_sample *sample, bool direct)
{
	/* An interrupt may have stopped the event, or taken it off the CPU, since the hit began. */
	if (unlikely(READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE || event->hw.state))
		return false;
	if (direct && swguard_direct_is_plain(event))
		return swguard_sample_directly(sampler, event, period, sample);
	if (unlikely(swguard_event_has_bpf(event)) && swguard_bpf_is_busy())
		return false;
	if (sampler->every_hit)
		return swguard_perf_overflow(event, 1, sample->regs, sample->raw, sample->raw_size);
	return swguard_sample_end_period(event, period, sample);
}

/*
 * Take a sample that counts against the limit set by PERF_EVENT_IOC_REFRESH.
 *
 * When event_limit reaches 0, __perf_event_overflow() only queues an irq_work to disable the event.
 * Until that runs, 0 reads as "no limit", so we stop the event ourselves.
 */
static noinline bool __hit_path swguard_sample_within_limit(struct swguard_sampler *sampler,
							    struct perf_event *event, u64 period,
							    struct swguard_sample *sample)
{
	u8 checks = READ_ONCE(sampler->checks);
	bool taken;

	/*
	 * If this NMI interrupted a sample of the same event, and at most one sample is left, take
	 * none: the interrupted sample uses up the limit.
	 */
	if ((checks & SWGUARD_SAMPLER_IN_LIMITED) && atomic_read(&event->event_limit) <= 1)
		return false;
	WRITE_ONCE(sampler->checks, checks | SWGUARD_SAMPLER_IN_LIMITED);
	taken = swguard_sample_submit(sampler, event, period, sample, false);
	if (!atomic_read(&event->event_limit)) {
		WRITE_ONCE(sampler->limit_reached, true);
		event->pmu->stop(event, 0);
	}
	WRITE_ONCE(sampler->checks, checks);
	return taken;
}

/*
 * The slow path of a sample. It is needed if the sample may be part of a storm, may nest in one of
 * perf's own samples, sends SIGTRAP, or counts against a refresh limit.
 */
static noinline bool __hit_path swguard_sample_checked(struct swguard_sampler *sampler,
						       struct perf_event *event, u64 period,
						       struct swguard_sample *sample,
						       const struct swguard_hit *hit,
						       bool may_storm)
{
	bool limited = atomic_read(&event->event_limit) ||
		       (READ_ONCE(sampler->checks) & SWGUARD_SAMPLER_IN_LIMITED);
	bool before = swguard_wakeup_or_trap_is_pending(event), taken;
	bool direct = SWGUARD_SAMPLES_DIRECTLY && !swguard_event_has_trap(event);

	/* An event with a refresh limit cannot loop, because it stops at the limit. */
	may_storm &= !limited;
	if ((may_storm && !swguard_storm_admit(hit)) ||
	    swguard_nesting_would_corrupt(&event->attr, hit))
		return false;
	if (!limited && swguard_trap_is_needless(event)) {
		direct = swguard_direct_is_plain(event);
		if (!direct && swguard_storm_traps_loop())
			return false;
	}
	taken = limited ? swguard_sample_within_limit(sampler, event, period, sample) :
			  swguard_sample_submit(sampler, event, period, sample, direct);
	if (may_storm && taken) {
		bool after = swguard_wakeup_or_trap_is_pending(event);

		swguard_storm_account(hit, swguard_wakeup_of(before, after,
							     swguard_event_has_bpf(event)));
	}
	return taken;
}

static __makes_regs void __hit_path swguard_sample_make_regs(struct swguard_sample *sample,
							     const struct swguard_hit *hit)
{
	sample->regs = swguard_regs_make(&sample->own_regs, hit);
}

/*
 * Count a hit that ends a period of this length, and sample it. If no sample can be taken, the hit
 * still counts in the event, and also in "unsampled". @sample is working space.
 */
void __hit_path swguard_sample_take(struct swguard_sampler *sampler, struct perf_event *event,
				    struct swguard_hit *hit, u64 period,
				    struct swguard_sample *sample)
{
	unsigned long flags;
	bool taken;

	sample->regs = swguard_hit_regs(hit);
	if (!swguard_regs_fit(hit))
		swguard_sample_make_regs(sample, hit);
	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		sample->raw = swguard_record_of(hit);
		sample->raw_size = swguard_record_size(hit->record->size);
	} else {
		sample->raw = sample->no_record;
		sample->raw_size = 0;
	}

	/* perf stops and deletes events by IPI, which must not come in the middle of a sample. */
	local_irq_save(flags);
	if (swguard_storm_possible(hit->level, flags))
		taken = swguard_sample_checked(sampler, event, period, sample, hit, true);
	else if (unlikely(atomic_read(&event->event_limit) || READ_ONCE(sampler->checks) ||
			  ((event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) &&
			   swguard_nesting_possible())))
		taken = swguard_sample_checked(sampler, event, period, sample, hit, false);
	else
		taken = swguard_sample_submit(sampler, event, period, sample,
					      SWGUARD_SAMPLES_DIRECTLY);
	if (unlikely(!taken)) {
		local64_inc(&event->count);
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	}
	local_irq_restore(flags);
}

/*
 * Between samples we keep hw.period_left at -1. perf makes it 0 or more for a new event and in
 * PERF_EVENT_IOC_PERIOD, and a new period begins then. After a context switch it is still -1, and
 * the interrupted period goes on.
 */
void __hit_path swguard_sampler_start(struct swguard_sampler *sampler, struct perf_event *event)
{
	if (local64_read(&event->hw.period_left) < 0)
		return;
	local64_set(&event->hw.period_left, -1);
	event->hw.last_period = event->hw.sample_period;
	sampler->every_hit = event->hw.sample_period == 1 && !event->attr.freq;
	local64_set(&sampler->hits, 0);
}

/* @parent is the sampler of the event that this one is inherited from, or NULL. */
void swguard_sampler_init(struct swguard_sampler *sampler, struct perf_event *event,
			  const struct swguard_sampler *parent)
{
	sampler->checks = swguard_event_has_trap(event) ? SWGUARD_SAMPLER_SIGTRAP : 0;
	/* perf has copied the parent's overflow_handler, which may be swguard_sample_output(). */
	sampler->output = parent ? parent->output : event->overflow_handler;
	if (swguard_sample_reports_count(event))
		event->overflow_handler = swguard_sample_output;
}
