/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The drivers of hardware PMUs that fetch a sample's call chain themselves, before they call perf's
 * core: those of Intel's PEBS and AMD's IBS. See perf/nesting.c.
 *
 * SWGUARD_EARLY_CHAIN_FUNCTIONS() gives the name of each, a role, and whether it must exist.
 */
#ifndef _SWGUARD_COMPAT_PMU_DRIVERS_H
#define _SWGUARD_COMPAT_PMU_DRIVERS_H

#ifdef CONFIG_X86

#define SWGUARD_HAS_PEBS	IS_ENABLED(CONFIG_CPU_SUP_INTEL)
#define SWGUARD_HAS_IBS		(IS_ENABLED(CONFIG_CPU_SUP_AMD) && IS_ENABLED(CONFIG_X86_LOCAL_APIC))

#define SWGUARD_EARLY_CHAIN_FUNCTIONS(role)				\
	{ "intel_pmu_drain_pebs_core", role, SWGUARD_HAS_PEBS },	\
	{ "intel_pmu_drain_pebs_nhm", role, SWGUARD_HAS_PEBS },		\
	{ "intel_pmu_drain_pebs_icl", role, SWGUARD_HAS_PEBS },		\
	{ "intel_pmu_drain_arch_pebs", role },				\
	{ "perf_ibs_handle_irq", role, SWGUARD_HAS_IBS },

#else

#define SWGUARD_EARLY_CHAIN_FUNCTIONS(...)

#endif

#endif /* _SWGUARD_COMPAT_PMU_DRIVERS_H */
