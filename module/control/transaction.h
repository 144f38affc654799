/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_TRANSACTION_H
#define _SWGUARD_CONTROL_TRANSACTION_H

#include "core/cause.h"
#include "core/probe.h"

/* The characters that end a line in the file "probes", and an item in the parameter "probes". */
#define SWGUARD_LINE_ENDS	"\r\n"
#define SWGUARD_ITEM_ENDS	",\r\n"

/* The arguments of swguard_probe_create_typed() that follow the name. */
struct swguard_probe_type {
	const struct swguard_field *members;
	size_t nr_members;
};

/*
 * Each of these takes swguard_registry_mutex, and takes effect whole or not at all. A fatal signal
 * makes the first three fail with -EINTR.
 */
int swguard_transaction_apply(const char *text, size_t len, const char *ends);
struct swguard_probe *swguard_transaction_create(const struct swguard_kind *kind, const char *name,
						 const struct swguard_probe_type *type,
						 char cause[SWGUARD_CAUSE_MAX]);
struct swguard_probe *swguard_transaction_attach(const char *line, size_t len);
void swguard_transaction_destroy(struct swguard_probe *probe);
void swguard_transaction_remove_all(void);

/* Adding a probe fails with -ENODEV until this is called with true. */
void swguard_transaction_allow(bool allowed);

#endif /* _SWGUARD_CONTROL_TRANSACTION_H */
