/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_KPROBE_H
#define _SWGUARD_KPROBE_H

#include <linux/kprobes.h>

/* Pass on what register_kprobe() or register_kretprobe() returned, with a cause. */
int swguard_kprobe_explain(int err, const char **cause);

/* Enable a kprobe that was registered disabled, if it is somewhere safe. */
int swguard_kprobe_arm(struct kprobe *kprobe, const char **cause);

#endif /* _SWGUARD_KPROBE_H */
