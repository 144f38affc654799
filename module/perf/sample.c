// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding that a sample is due, and handing it to perf.
 *
 * perf_event_overflow() is not exported, so the way in is perf_tp_event() with
 * a list of one event. Left to itself it would also count, and keep periods in
 * a way that a context switch or PERF_SAMPLE_PERIOD upsets. So we do both, and
 * call it only when a sample is due, set up to count that hit and sample it.
 */

#include "compat.h"
#include "perf/nesting.h"
#include "core/record.h"
#include "perf/sample.h"
#include "perf/wakeup.h"

static __always_inline bool swguard_sample_reports_count(const struct perf_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_PERIOD) && !event->attr.freq;
}

/* For such events perf reports the count that we passed as the period. Put that right. */
static void __hit_path swguard_sample_output(struct perf_event *event,
					     struct perf_sample_data *data, struct pt_regs *regs)
{
	struct swguard_sampler *sampler = event->pmu_private;

	data->period = event->hw.last_period;
	sampler->output(event, data, regs);
}

/*
 * Returns whether perf took the sample, and with it counted the hit. It drops
 * both silently while it has the PMU disabled, and the only trace of a sample
 * that it took is in hw.interrupts.
 */
static __always_inline bool swguard_sample_call(struct swguard_sampler *sampler,
						struct perf_event *event, u64 count,
						struct swguard_sample *sample)
{
	int rctx = perf_swevent_get_recursion_context();

	if (unlikely(rctx < 0))
		return false;
	event->hw.interrupts = 0;
	/* This also puts rctx, for which there is no export. */
	perf_tp_event(0, count, sample->raw, sample->raw_size, sample->regs, &sampler->just_this,
		      rctx, NULL);
	return event->hw.interrupts;
}

/* Make perf see the end of a period. An NMI may nest in here, so put back what we found. */
static noinline bool __hit_path swguard_sample_end_period(struct swguard_sampler *sampler,
							  struct perf_event *event, u64 period,
							  struct swguard_sample *sample)
{
	struct hw_perf_event *hw = &event->hw;
	s64 period_left = local64_read(&hw->period_left);
	u64 last_period = hw->last_period, recounted = 0;
	bool taken;

	/* A BPF program sees the period before swguard_sample_output() can correct it. */
	if (unlikely(swguard_event_has_bpf(event)) && swguard_sample_reports_count(event))
		recounted = period - 1;
	local64_sub(recounted, &event->count);
	local64_set(&hw->period_left, -1);
	hw->last_period = period;

	taken = swguard_sample_call(sampler, event, 1 + recounted, sample);

	hw->last_period = last_period;
	local64_set(&hw->period_left, period_left);
	if (unlikely(!taken))
		local64_add(recounted, &event->count);
	return taken;
}

static __always_inline bool swguard_sample_submit(struct swguard_sampler *sampler,
						  struct perf_event *event, u64 period,
						  struct swguard_sample *sample)
{
	/* An interrupt may have stopped the event, or taken it off the CPU, since the hit began. */
	if (unlikely(READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE || event->hw.state))
		return false;
	if (sampler->every_hit)
		return swguard_sample_call(sampler, event, 1, sample);
	return swguard_sample_end_period(sampler, event, period, sample);
}

/*
 * perf disables an event whose refresh limit has run out only from a later
 * interrupt, and would sample without limit until then, so we stop it. An NMI
 * that finds a sample under way leaves the last one of the limit to it.
 */
static noinline bool __hit_path swguard_sample_within_limit(struct swguard_sampler *sampler,
							    struct perf_event *event, u64 period,
							    struct swguard_sample *sample)
{
	u8 care = READ_ONCE(sampler->care);
	bool taken;

	if ((care & SWGUARD_CARE_LIMITED) && atomic_read(&event->event_limit) <= 1)
		return false;
	WRITE_ONCE(sampler->care, care | SWGUARD_CARE_LIMITED);
	taken = swguard_sample_submit(sampler, event, period, sample);
	if (!atomic_read(&event->event_limit)) {
		WRITE_ONCE(sampler->spent, true);
		event->pmu->stop(event, 0);
	}
	WRITE_ONCE(sampler->care, care);
	return taken;
}

/* For a sample that may be part of a loop, nested in another, or against a refresh limit. */
static noinline bool __hit_path swguard_sample_carefully(struct swguard_sampler *sampler,
							 struct perf_event *event, u64 period,
							 struct swguard_hit *hit, bool may_storm)
{
	bool limited = atomic_read(&event->event_limit) ||
		       (READ_ONCE(sampler->care) & SWGUARD_CARE_LIMITED);
	bool before = swguard_wakeup_is_pending(event), taken;

	/* A refresh limit ends any loop by itself. */
	may_storm &= !limited;
	if ((may_storm && !swguard_storm_admit(hit)) ||
	    swguard_nesting_would_spoil(&event->attr, hit))
		return false;

	swguard_wakeup_hold_trap(event, hit->level);
	taken = limited ? swguard_sample_within_limit(sampler, event, period, &hit->sample) :
			  swguard_sample_submit(sampler, event, period, &hit->sample);
	swguard_wakeup_release_trap(event, hit->level);

	if (may_storm && taken)
		swguard_storm_note(hit, swguard_wakeup_of(before, swguard_wakeup_is_pending(event),
							  swguard_event_has_bpf(event)));
	return taken;
}

static __makes_regs void __hit_path swguard_sample_make_regs(struct swguard_hit *hit)
{
	struct pt_regs *regs = &hit->sample.own_regs;

	if (hit->probe->kind->context_is_regs) {
		*regs = *(struct pt_regs *)hit->context;
	} else {
		*regs = (struct pt_regs){ };
		perf_fetch_caller_regs(regs);
		swguard_regs_start_above(regs, hit->frame);
	}
	instruction_pointer_set(regs, hit->ip);
	hit->sample.regs = regs;
}

void __hit_path swguard_sample_take(struct swguard_sampler *sampler, struct perf_event *event,
				    struct swguard_hit *hit, u64 period)
{
	struct swguard_sample *sample = &hit->sample;
	unsigned long flags;
	bool taken;

	sample->regs = (struct pt_regs *)hit->context;
	if (!hit->probe->kind->context_is_regs || instruction_pointer(sample->regs) != hit->ip)
		swguard_sample_make_regs(hit);
	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		sample->raw = swguard_record_of(hit);
		sample->raw_size = swguard_record_size(hit->record->size);
	} else {
		sample->raw = sample->no_record;
		sample->raw_size = 0;
	}

	local_irq_save(flags);
	if (swguard_storm_possible(hit->level, flags))
		taken = swguard_sample_carefully(sampler, event, period, hit, true);
	else if (unlikely(atomic_read(&event->event_limit) || READ_ONCE(sampler->care)))
		taken = swguard_sample_carefully(sampler, event, period, hit, false);
	else
		taken = swguard_sample_submit(sampler, event, period, sample);
	if (unlikely(!taken)) {
		local64_inc(&event->count);
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	}
	local_irq_restore(flags);
}

/* perf asks for a new period by making period_left non-negative. Otherwise the old one goes on. */
void swguard_sampler_start(struct swguard_sampler *sampler, struct perf_event *event)
{
	s64 period = event->hw.sample_period, excess = local64_read(&sampler->left) - period;

	if (local64_read(&event->hw.period_left) >= 0) {
		local64_set(&event->hw.period_left, -1);
		event->hw.last_period = period;
		sampler->every_hit = period == 1 && !event->attr.freq;
		WRITE_ONCE(sampler->period, period);
		local64_set(&sampler->left, period);
	} else if (excess > 0) {
		/* Sampling by frequency, and hits have become rarer. */
		WRITE_ONCE(sampler->period, sampler->period - excess);
		local64_set(&sampler->left, period);
	}
}

void swguard_sampler_init(struct swguard_sampler *sampler, struct perf_event *event,
			  const struct swguard_sampler *parent)
{
	sampler->just_this.first = &event->hlist_entry;
	sampler->care = swguard_event_sigtrap_lock(event) ? SWGUARD_CARE_SIGTRAP : 0;
	if (!swguard_sample_reports_count(event))
		return;
	if (parent) {
		sampler->output = parent->output;
		return;
	}
	/* Children inherit the handler. */
	sampler->output = event->overflow_handler;
	event->overflow_handler = swguard_sample_output;
}
