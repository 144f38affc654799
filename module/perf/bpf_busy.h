/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_BPF_BUSY_H
#define _SWGUARD_PERF_BPF_BUSY_H

#include <linux/perf_event.h>

#ifdef CONFIG_BPF_EVENTS
bool swguard_bpf_is_busy(void);
void swguard_bpf_busy_init(struct pmu *pmu);
#else
static inline bool swguard_bpf_is_busy(void) { return false; }
static inline void swguard_bpf_busy_init(struct pmu *pmu) { }
#endif

#endif /* _SWGUARD_PERF_BPF_BUSY_H */
