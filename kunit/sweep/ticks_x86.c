// SPDX-License-Identifier: GPL-2.0
/*
 * Holding back a CPU's timer and device interrupts, by the APIC's task priority. IPIs still arrive.
 *
 * Stepped code is so slow that ticks would come all over it. They would leave it softirqs to run
 * and reschedules to make, and so lead it along paths that it hardly ever takes at full speed.
 */

#include <linux/perf_event.h>
#include <asm/apic.h>

#include "ticks_x86.h"

static struct perf_event *switches;
static u32 usual_priority;
static bool held;

void swguard_ticks_hold(bool hold)
{
	if (hold == held || !switches)
		return;
	held = hold;
	apic->write(APIC_TASKPRI, hold ? LOCAL_TIMER_VECTOR : usual_priority);
}

/* An IPI can make the stepped task give way to another, which needs its ticks. */
static void swguard_ticks_switch(struct perf_event *event, struct perf_sample_data *sample,
				 struct pt_regs *regs)
{
	swguard_ticks_hold(false);
}

int swguard_ticks_open(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
	};
	struct perf_event *event;

	if (!boot_cpu_has(X86_FEATURE_APIC))
		return 0;
	usual_priority = apic->read(APIC_TASKPRI);
	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL,
						 swguard_ticks_switch, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	switches = event;
	return 0;
}

void swguard_ticks_close(void)
{
	if (switches)
		perf_event_release_kernel(switches);
	switches = NULL;
}
