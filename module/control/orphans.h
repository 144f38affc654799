/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_ORPHANS_H
#define _SWGUARD_CONTROL_ORPHANS_H

#include "core/probe.h"

/* These are built only if SWGUARD_CAN_ADD_EVENTS. The first two need swguard_registry_mutex. */
void swguard_orphans_add(struct swguard_probe *probe);
int swguard_orphans_make_way(struct swguard_probe *probe, const char **cause);
void swguard_orphans_uninit(void);

#endif /* _SWGUARD_CONTROL_ORPHANS_H */
