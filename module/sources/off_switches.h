/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_OFF_SWITCHES_H
#define _SWGUARD_SOURCES_OFF_SWITCHES_H

#include "core/probe.h"

/* All with swguard_registry_mutex. Each k(ret)probe's hook has a get. */
int swguard_switches_get(bool on_ftrace, const char **cause);
void swguard_switches_put(bool on_ftrace);

#ifdef CONFIG_KPROBES
bool swguard_switches_have_stopped(const struct swguard_probe *probe);
#else
static inline bool swguard_switches_have_stopped(const struct swguard_probe *probe)
{
	return false;
}
#endif

#endif /* _SWGUARD_SOURCES_OFF_SWITCHES_H */
