/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_REENTRIES_H
#define _SWGUARD_CONTROL_REENTRIES_H

#include <linux/seq_file.h>

int swguard_reentries_show(struct seq_file *m, void *unused);

#endif /* _SWGUARD_CONTROL_REENTRIES_H */
