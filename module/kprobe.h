/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_KPROBE_H
#define _SWGUARD_KPROBE_H

/* Pass on what register_kprobe() or register_kretprobe() returned, with a cause. */
int swguard_kprobe_explain(int err, const char **cause);

#endif /* _SWGUARD_KPROBE_H */
