/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_OFF_SWITCHES_H
#define _SWGUARD_SOURCES_OFF_SWITCHES_H

#include "core/probe.h"

/*
 * The callers of all three hold swguard_registry_mutex. Each hook of a k(ret)probe makes one get
 * before it is registered, and one put after it is unregistered.
 */
int swguard_off_switches_get(bool on_ftrace, const char **cause);
void swguard_off_switches_put(bool on_ftrace);

#ifdef CONFIG_KPROBES
bool swguard_off_switches_have_stopped(const struct swguard_probe *probe);
#else
static inline bool swguard_off_switches_have_stopped(const struct swguard_probe *probe)
{
	return false;
}
#endif

#endif /* _SWGUARD_SOURCES_OFF_SWITCHES_H */
