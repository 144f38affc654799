/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_PMU_H
#define _SWGUARD_PERF_PMU_H

#ifdef CONFIG_PERF_EVENTS
int swguard_pmu_init(void);
void swguard_pmu_uninit(void);
int swguard_pmu_type(void);
#else
static inline int swguard_pmu_init(void) { return 0; }
static inline void swguard_pmu_uninit(void) { }
#endif

#endif /* _SWGUARD_PERF_PMU_H */
