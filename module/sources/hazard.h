/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_HAZARD_H
#define _SWGUARD_SOURCES_HAZARD_H

#include "core/symbols.h"

/* Where a k(ret)probe is about to be placed. */
struct swguard_kprobe_place {
	const struct swguard_symbol *symbol;
	const char *given_name;	/* by the user; may be an alias of the symbol */
	bool traceable;		/* by ftrace, so the function is compiled code, and not assembly */
	bool on_ftrace;		/* the probe will run from ftrace's call site, not a breakpoint */
	bool on_return;		/* the probe is a kretprobe */
};

/* Each returns why a probe there could crash the kernel, or NULL. Under swguard_registry_mutex. */
const char *swguard_hazard(const struct swguard_kprobe_place *place);
const char *swguard_hazard_by_name(const char *name);

/* False for the symbols of a label, of padding, and of a function's cold part. */
bool swguard_hazard_is_function(const struct swguard_symbol *symbol);

/* Whether even a kprobe that is never armed would crash the kernel in this function. */
bool swguard_hazard_ends_its_mapping(const struct swguard_symbol *function);

#endif /* _SWGUARD_SOURCES_HAZARD_H */
