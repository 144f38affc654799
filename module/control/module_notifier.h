/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_MODULE_NOTIFIER_H
#define _SWGUARD_CONTROL_MODULE_NOTIFIER_H

/*
 * If a module has been unloaded since the last call, match each function: glob again, and unhook
 * those that no longer match anything. The caller holds swguard_registry_mutex.
 */
void swguard_notifier_refresh_globs(void);

/* Let probes see the module whose code is at @ip, if our notifier has not done so yet. */
int swguard_notifier_hook_caller(unsigned long ip);

int swguard_notifier_init(void);
void swguard_notifier_uninit(void);

#endif /* _SWGUARD_CONTROL_MODULE_NOTIFIER_H */
