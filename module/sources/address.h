/* SPDX-License-Identifier: GPL-2.0 */
/* Targets of the form SWGUARD_BY_ADDRESS. The callers hold swguard_registry_mutex. */
#ifndef _SWGUARD_SOURCES_ADDRESS_H
#define _SWGUARD_SOURCES_ADDRESS_H

#include <linux/types.h>

#include "core/limits.h"
#include "core/target.h"

unsigned long swguard_address_of(const struct swguard_target *target);
int swguard_address_describe(char text[SWGUARD_TARGET_MAX + 1], unsigned long addr, bool on_return);

#endif /* _SWGUARD_SOURCES_ADDRESS_H */
