/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_TRANSACTION_H
#define _SWGUARD_CONTROL_TRANSACTION_H

#include "core/probe.h"

/* What ends a line in the probes file, and an item in the parameter. */
#define SWGUARD_LINE_ENDS	"\r\n"
#define SWGUARD_ITEM_ENDS	",\r\n"

/* Why a change was refused. */
struct swguard_refusal {
	char cause[SWGUARD_CAUSE_MAX];
	size_t len;
	char text[SWGUARD_LINE_MAX];
};

/* Each takes swguard_registry_mutex, and takes effect whole or not at all. Adding can be killed. */
int swguard_change_apply(const char *text, size_t len, const char *ends,
			 struct swguard_refusal *refusal);
struct swguard_probe *swguard_change_add_one(const struct swguard_kind *kind, const char *name,
					     const char **cause);
void swguard_change_remove_one(struct swguard_probe *probe);
void swguard_change_remove_all(void);

/* Refuses changes until the module is ready for them. */
void swguard_change_allow(bool allowed);

void swguard_change_log(const char *text, size_t len, const char *cause);

#endif /* _SWGUARD_CONTROL_TRANSACTION_H */
