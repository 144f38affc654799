/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_ATTACH_H
#define _SWGUARD_CONTROL_ATTACH_H

#include "core/probe.h"

/* All but swguard_attach_uninit() need swguard_registry_mutex. */
int swguard_attach(struct swguard_probe *probe, const char **cause);
void swguard_attach_to_newcomer(struct swguard_probe *probe, struct module *mod);
bool swguard_attach_is_waiting(const struct swguard_probe *probe);
u64 swguard_attach_missed(struct swguard_probe *probe);

/* A dropped hook has left its probe, but takes hits until the next flush has detached it. */
void swguard_attach_drop_all(struct swguard_probe *probe);
bool swguard_attach_drop_in(struct swguard_probe *probe, struct module *mod, bool only_init);
void swguard_attach_flush(bool killable);

void swguard_attach_uninit(void);

#endif /* _SWGUARD_CONTROL_ATTACH_H */
