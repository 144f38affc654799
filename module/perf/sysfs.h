/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_SYSFS_H
#define _SWGUARD_PERF_SYSFS_H

#include <linux/device.h>

#include "core/probe.h"

#ifdef CONFIG_PERF_EVENTS
extern const struct attribute_group swguard_alias_group;

void swguard_alias_init(struct device *pmu_device);
int swguard_alias_add(struct swguard_probe *probe);
void swguard_alias_move(struct swguard_probe *to, struct swguard_probe *from);
void swguard_alias_remove(struct swguard_probe *probe);
bool swguard_alias_is_pmu(const char *name);
#else
static inline bool swguard_alias_is_pmu(const char *name) { return false; }
static inline int swguard_alias_add(struct swguard_probe *probe) { return 0; }
static inline void swguard_alias_move(struct swguard_probe *to, struct swguard_probe *from) { }
static inline void swguard_alias_remove(struct swguard_probe *probe) { }
#endif

#endif /* _SWGUARD_PERF_SYSFS_H */
