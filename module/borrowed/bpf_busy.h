/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_BORROWED_BPF_BUSY_H
#define _SWGUARD_BORROWED_BPF_BUSY_H

#include <linux/types.h>

#ifdef CONFIG_BPF_EVENTS
bool swguard_bpf_is_busy(void);
int swguard_bpf_busy_init(void);
void swguard_bpf_busy_uninit(void);
#else
static inline bool swguard_bpf_is_busy(void) { return false; }
static inline int swguard_bpf_busy_init(void) { return 0; }
static inline void swguard_bpf_busy_uninit(void) { }
#endif

#endif /* _SWGUARD_BORROWED_BPF_BUSY_H */
