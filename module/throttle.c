// SPDX-License-Identifier: GPL-2.0
/*
 * A sample can raise an interrupt to wake its reader, and a probe on the way
 * of that interrupt then samples again, for ever. perf never throttles us,
 * because each of our samples is the first of its call.
 *
 * No rate tells such a storm from honest traffic on every machine, so we look
 * for the harm itself: a CPU that keeps sampling, and cannot run a worker.
 */

#include <linux/sched/clock.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "probe.h"
#include "throttle.h"

#define BURST		256
#define LONG_BURST	8192
#define PATIENCE_NS	(250 * NSEC_PER_MSEC)

struct swguard_pulse {
	struct irq_work ask;
	struct work_struct answer;
	unsigned long beats;
};

static DEFINE_PER_CPU(struct swguard_pulse, pulses);

static void swguard_pulse_answer(struct work_struct *work)
{
	struct swguard_pulse *pulse = container_of(work, struct swguard_pulse, answer);

	WRITE_ONCE(pulse->beats, pulse->beats + 1);
}

static void swguard_pulse_ask(struct irq_work *work)
{
	struct swguard_pulse *pulse = container_of(work, struct swguard_pulse, ask);

	queue_work_on(smp_processor_id(), system_highpri_wq, &pulse->answer);
}

/* A storm starves the tick, and without a stable counter the clock then stands still. */
static __always_inline bool swguard_throttle_out_of_patience(struct swguard_throttle *throttle,
							     u64 now)
{
	if (now != throttle->last_time) {
		throttle->last_time = now;
		throttle->samples_then = throttle->samples;
	}
	return (throttle->samples > 2 * BURST && now >= throttle->asked_at + PATIENCE_NS) ||
	       throttle->samples >= throttle->samples_then + LONG_BURST;
}

/* Called with interrupts off, for each due sample that an interrupt may have led to. */
bool __hit_path swguard_throttle_allows(struct swguard_throttle *throttle)
{
	u64 now;

	if (likely(++throttle->samples < BURST))
		return true;

	now = local_clock();
	if (throttle->samples == BURST) {
		throttle->pulse = raw_cpu_ptr(&pulses);
		throttle->beats = READ_ONCE(throttle->pulse->beats);
		throttle->asked_at = now;
		irq_work_queue(&throttle->pulse->ask);
		return true;
	}
	if (now < throttle->rest_until)
		return false;
	if (READ_ONCE(throttle->pulse->beats) != throttle->beats) {
		throttle->samples = 0;
		return true;
	}
	if (!swguard_throttle_out_of_patience(throttle, now))
		return true;
	throttle->rest_until = now + PATIENCE_NS;
	return false;
}

void swguard_throttle_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu_ptr(&pulses, cpu)->ask = IRQ_WORK_INIT_HARD(swguard_pulse_ask);
		INIT_WORK(&per_cpu_ptr(&pulses, cpu)->answer, swguard_pulse_answer);
	}
}

void swguard_throttle_uninit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu_ptr(&pulses, cpu)->ask);
		cancel_work_sync(&per_cpu_ptr(&pulses, cpu)->answer);
	}
}
