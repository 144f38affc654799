/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_STATS_H
#define _SWGUARD_CONTROL_STATS_H

#include <linux/seq_file.h>

#include "core/probe.h"

void swguard_stats_count(struct swguard_probe *probe, struct swguard_counts *counts);

int swguard_stats_show(struct seq_file *m, void *unused);
int swguard_stats_show_recursions(struct seq_file *m, void *unused);

#endif /* _SWGUARD_CONTROL_STATS_H */
