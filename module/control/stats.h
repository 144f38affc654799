/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_STATS_H
#define _SWGUARD_CONTROL_STATS_H

#include <linux/seq_file.h>

int swguard_stats_show(struct seq_file *m, void *unused);
int swguard_stats_show_recursions(struct seq_file *m, void *unused);

#endif /* _SWGUARD_CONTROL_STATS_H */
