// SPDX-License-Identifier: GPL-2.0
/*
 * The hit that ends a sampling period, under the sweep. perf changes the period of an event that
 * samples by frequency at any time, and the periods that its samples report must still add up to
 * its count. The test makes those changes itself, so that every trial takes the same way.
 */

#include "core/probe.h"
#include "perf/pmu.h"
#include "support.h"

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_EVENT_TRACING)

#define PERIOD	4

struct trials {
	struct swguard_probe *probe;
	struct perf_event *event;
	u64 reported;
};

static void add_period(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	((struct trials *)event->overflow_handler_context)->reported += data->period;
}

/* What perf's tick does to an event whose frequency is wrong. */
static void change_period(struct perf_event *event, u64 period)
{
	unsigned long flags;

	local_irq_save(flags);
	event->pmu->stop(event, PERF_EF_UPDATE);
	event->hw.sample_period = period;
	event->pmu->start(event, PERF_EF_RELOAD);
	local_irq_restore(flags);
}

static void hit(void *data)
{
	swguard_emit(((struct trials *)data)->probe, NULL, 0);
}

static void finish_period(struct trials *trials)
{
	u64 reported = trials->reported;
	int i;

	for (i = 0; i < PERIOD && READ_ONCE(trials->reported) == reported; i++)
		hit(trials);
}

/* Leave the event one hit short of a sample. */
static void setup(void *data)
{
	struct trials *trials = data;
	int i;

	change_period(trials->event, PERIOD);
	finish_period(trials);
	trials->reported = local64_read(&trials->event->count);
	for (i = 0; i < PERIOD - 1; i++)
		hit(trials);
}

static void shorten_period(void *data)
{
	change_period(((struct trials *)data)->event, PERIOD / 2);
}

static bool periods_add_up(void *data)
{
	struct trials *trials = data;

	finish_period(trials);
	return trials->reported == local64_read(&trials->event->count);
}

static void periods_add_up_wherever_the_tick_lands(struct kunit *test)
{
	struct trials trials = { .probe = test->priv };
	struct perf_event_attr attr = {
		.type = swguard_pmu_type(),
		.size = sizeof(attr),
		.config = trials.probe->id,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_PERIOD,
	};
	const struct swguard_sweep sweep = {
		setup, hit, shorten_period, periods_add_up, &trials, SWGUARD_STRIKE_HARDIRQ
	};
	int err, cpu = cpumask_first(cpu_online_mask);
	struct swguard_sweep_result result;

	/* A sweep runs on the CPU that it is called from, and the event has to be there too. */
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
	trials.event = perf_event_create_kernel_counter(&attr, cpu, NULL, add_period, &trials);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, trials.event);
	err = swguard_sweep(&sweep, &result);
	perf_event_release_kernel(trials.event);
	if (err == -EOPNOTSUPP)
		kunit_skip(test, "%s", result.message);
	KUNIT_EXPECT_FALSE_MSG(test, err || result.failures, "%s", result.message);
}

#else

static void periods_add_up_wherever_the_tick_lands(struct kunit *test)
{
	kunit_skip(test, "the kernel cannot sample");
}

#endif

static struct kunit_case cases[] = {
	KUNIT_CASE(periods_add_up_wherever_the_tick_lands),
	{}
};

struct kunit_suite swguard_period_suite = {
	.name = "swguard_period",
	.init = support_create_probe,
	.exit = support_destroy_probe,
	.test_cases = cases,
};
