/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PLACE_H
#define _SWGUARD_CONTROL_PLACE_H

#include "control/parse.h"

/* Built only with CONFIG_KPROBES. The caller holds swguard_registry_mutex. */
int swguard_place_settle(struct swguard_command *command, const char **cause);

#endif /* _SWGUARD_CONTROL_PLACE_H */
