/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_ATTACH_H
#define _SWGUARD_CONTROL_ATTACH_H

#include "core/probe.h"

/* The probes and scopes that swguard_attach() has had. Outside a transaction, all there are. */
extern struct list_head swguard_attached;

#define swguard_for_each_attached(probe) \
	list_for_each_entry(probe, &swguard_attached, attached_node)

/* The callers hold swguard_registry_mutex, except those of _count() and _uninit(). */
int swguard_attach(struct swguard_probe *probe, const char **cause);
int swguard_attach_start(struct swguard_probe *probe, const char **cause);
void swguard_attach_end(struct swguard_probe *probe);
void swguard_attach_all_to_new_module(struct module *mod);
void swguard_attach_renew_symbols(struct module *mod);
bool swguard_attach_is_waiting(const struct swguard_probe *probe);
void swguard_attach_count(struct swguard_probe *probe, struct swguard_counts *counts);

/*
 * Detaching has two steps, so that many hooks can share one grace period. Dropping a hook takes it
 * off its probe's list. Its handler may still run until swguard_attach_flush() detaches it.
 */
void swguard_attach_drop_all(struct swguard_probe *probe);
bool swguard_attach_drop_in(struct swguard_probe *probe, struct module *mod, bool only_init);
void swguard_attach_flush(bool killable);

void swguard_attach_uninit(void);

#endif /* _SWGUARD_CONTROL_ATTACH_H */
