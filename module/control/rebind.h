/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_REBIND_H
#define _SWGUARD_CONTROL_REBIND_H

#include "core/probe.h"

/*
 * The callers are as those of swguard_bind(). After an error the probe's fields are as they were,
 * and are wrong for the module.
 */
int swguard_rebind_for_callees(struct swguard_probe *probe, struct module *mod, const char **cause);
int swguard_rebind_for_symbols(struct swguard_probe *probe, struct module *mod, const char **cause);

#endif /* _SWGUARD_CONTROL_REBIND_H */
