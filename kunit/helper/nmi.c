// SPDX-License-Identifier: GPL-2.0
/* Asking the hardware for an NMI. */

#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>

#include "nmi.h"

#if defined(CONFIG_X86_LOCAL_APIC)

#include <asm/apic.h>
#include <asm/nmi.h>

static bool (*nmi_handler)(struct pt_regs *regs);

static int swguard_nmi_notify(unsigned int type, struct pt_regs *regs)
{
	return nmi_handler(regs) ? NMI_HANDLED : NMI_DONE;
}

/*
 * Not the "self" shorthand, which an APIC does not allow for an NMI. A sweep may have stopped its
 * subject between the two writes that send an xAPIC's IPI, so the first of those is put back.
 */
bool swguard_nmi_raise(unsigned int cpu)
{
	bool two_writes = !x2apic_enabled();
	u32 destination = 0;

	if (!boot_cpu_has(X86_FEATURE_APIC))
		return false;
	if (two_writes)
		destination = apic->read(APIC_ICR2);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	if (two_writes)
		apic->write(APIC_ICR2, destination);
	return true;
}

int swguard_nmi_init(bool (*handler)(struct pt_regs *regs))
{
	nmi_handler = handler;
	return register_nmi_handler(NMI_LOCAL, swguard_nmi_notify, 0, KBUILD_MODNAME);
}

void swguard_nmi_uninit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

#elif defined(CONFIG_ARM64_PSEUDO_NMI) && defined(CONFIG_HW_PERF_EVENTS)

/* A module cannot request a pseudo-NMI, but the PMU's overflow interrupt is one. */

#define IDLE_PERIOD	BIT_ULL(60)

static bool (*nmi_handler)(struct pt_regs *regs);
static DEFINE_PER_CPU(struct perf_event *, counters);
static int hotplug_state;

static void swguard_nmi_overflow(struct perf_event *event, struct perf_sample_data *data,
				 struct pt_regs *regs)
{
	nmi_handler(regs);
}

bool swguard_nmi_raise(unsigned int cpu)
{
	struct perf_event *counter = this_cpu_read(counters);

	if (!counter || counter->state != PERF_EVENT_STATE_ACTIVE)
		return false;
	counter->pmu->stop(counter, PERF_EF_UPDATE);
	local64_set(&counter->hw.period_left, SZ_16K);
	counter->hw.interrupts = 0;	/* or perf would throttle a test that loops */
	counter->pmu->start(counter, PERF_EF_RELOAD);
	return true;
}

static int swguard_nmi_cpu_up(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = IDLE_PERIOD,
		.pinned = 1,
	};
	struct perf_event *counter;

	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, swguard_nmi_overflow, NULL);
	per_cpu(counters, cpu) = IS_ERR(counter) ? NULL : counter;
	return 0;
}

static int swguard_nmi_cpu_down(unsigned int cpu)
{
	struct perf_event *counter = xchg(per_cpu_ptr(&counters, cpu), NULL);

	if (counter)
		perf_event_release_kernel(counter);
	return 0;
}

int swguard_nmi_init(bool (*handler)(struct pt_regs *regs))
{
	if (!system_uses_irq_prio_masking())
		return 0;
	nmi_handler = handler;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "swguard/nmi:online",
					  swguard_nmi_cpu_up, swguard_nmi_cpu_down);
	return min(hotplug_state, 0);
}

void swguard_nmi_uninit(void)
{
	if (hotplug_state > 0)
		cpuhp_remove_state(hotplug_state);
}

#else

bool swguard_nmi_raise(unsigned int cpu)
{
	return false;
}

int swguard_nmi_init(bool (*handler)(struct pt_regs *regs))
{
	return 0;
}

void swguard_nmi_uninit(void)
{
}

#endif
