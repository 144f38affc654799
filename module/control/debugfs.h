/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_DEBUGFS_H
#define _SWGUARD_CONTROL_DEBUGFS_H

#ifdef CONFIG_DEBUG_FS
int swguard_debugfs_init(void);
void swguard_debugfs_uninit(void);
#else
static inline int swguard_debugfs_init(void) { return 0; }
static inline void swguard_debugfs_uninit(void) { }
#endif

#endif /* _SWGUARD_CONTROL_DEBUGFS_H */
