/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_KPROBE_H
#define _SWGUARD_KPROBE_H

int swguard_kprobe_check_symbol(const char *symbol, const char **cause);

/* Pass on what register_kprobe() or register_kretprobe() returned, with a cause. */
int swguard_kprobe_explain(int err, const char **cause);

#endif /* _SWGUARD_KPROBE_H */
