/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_HAZARD_H
#define _SWGUARD_SOURCES_HAZARD_H

#include "core/symbols.h"

/**
 * struct swguard_place - where a k(ret)probe is about to go
 * @symbol: the function
 * @alias: the name by which the user knows it, which may be a second one
 * @traceable: ftrace can trace the function, which proves that a compiler made it
 * @on_ftrace: the probe will run from ftrace's call site, and not from a breakpoint
 * @on_return: it is a kretprobe
 */
struct swguard_place {
	const struct swguard_symbol *symbol;
	const char *alias;
	int traceable;
	bool on_ftrace;
	bool on_return;
};

/* Each returns why the probe could take the machine down, or NULL. With swguard_registry_mutex. */
const char *swguard_hazard(const struct swguard_place *place);
const char *swguard_hazard_by_name(const char *name);

#endif /* _SWGUARD_SOURCES_HAZARD_H */
