/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of a function: probe whose target is SWGUARD_BY_FTRACE_GLOB. */
#ifndef _SWGUARD_SOURCES_FUNCTION_GLOB_H
#define _SWGUARD_SOURCES_FUNCTION_GLOB_H

#include "core/hook.h"

int swguard_function_glob_attach(struct swguard_probe *probe, const char **cause);
int swguard_function_glob_match(struct swguard_hook *hook);
void swguard_function_glob_detach(struct swguard_hook *hook);

#endif /* _SWGUARD_SOURCES_FUNCTION_GLOB_H */
