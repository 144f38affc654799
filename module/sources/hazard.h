/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_HAZARD_H
#define _SWGUARD_SOURCES_HAZARD_H

#include "core/symbols.h"

/**
 * struct swguard_kprobe_place - where a k(ret)probe is about to go
 * @symbol: the function
 * @given_name: the name that the user gave, which may be an alias of @symbol
 * @traceable: ftrace can trace the function, so it is compiled code, and not assembly
 * @on_ftrace: the probe will run from ftrace's call site, and not from a breakpoint
 * @on_return: the probe is a kretprobe
 */
struct swguard_kprobe_place {
	const struct swguard_symbol *symbol;
	const char *given_name;
	int traceable;
	bool on_ftrace;
	bool on_return;
};

/* Each returns why a probe there could crash the kernel, or NULL. Under swguard_registry_mutex. */
const char *swguard_hazard(const struct swguard_kprobe_place *place);
const char *swguard_hazard_by_name(const char *name);

/* Whether even a kprobe that is never armed would crash the kernel in this function. */
bool swguard_hazard_ends_its_mapping(const struct swguard_symbol *function);

#endif /* _SWGUARD_SOURCES_HAZARD_H */
