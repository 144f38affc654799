/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_PERF_SYSFS_H
#define _SWGUARD_PERF_SYSFS_H

#include <linux/device.h>

#include "core/probe.h"

/* perf cannot tell a term from an event of the same name. No probe's name has a hyphen. */
#define SWGUARD_EVERY_HIT_TERM	"every-hit"

#ifdef CONFIG_PERF_EVENTS
extern const struct attribute_group swguard_sysfs_events_group;

void swguard_sysfs_init(struct device *pmu_device);
int swguard_sysfs_add_name(struct swguard_probe *probe);
void swguard_sysfs_move_name(struct swguard_probe *to, struct swguard_probe *from);
void swguard_sysfs_remove_name(struct swguard_probe *probe);
bool swguard_sysfs_has_pmu(const char *name);
#else
static inline bool swguard_sysfs_has_pmu(const char *name) { return false; }
static inline int swguard_sysfs_add_name(struct swguard_probe *probe) { return 0; }
static inline void swguard_sysfs_move_name(struct swguard_probe *to, struct swguard_probe *from) { }
static inline void swguard_sysfs_remove_name(struct swguard_probe *probe) { }
#endif

#endif /* _SWGUARD_PERF_SYSFS_H */
