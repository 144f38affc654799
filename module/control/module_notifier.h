/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_MODULE_NOTIFIER_H
#define _SWGUARD_CONTROL_MODULE_NOTIFIER_H

/* With swguard_registry_mutex: unhook each glob that no longer matches anything. */
void swguard_modules_settle(void);

int swguard_modules_init(void);
void swguard_modules_uninit(void);

#endif /* _SWGUARD_CONTROL_MODULE_NOTIFIER_H */
