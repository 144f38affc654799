/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_BIND_H
#define _SWGUARD_CONTROL_BIND_H

#include "core/kind.h"
#include "core/target.h"
#include "fields/fields.h"

/**
 * struct swguard_bind - a request to compile a probe's fields
 * @name: the probe's name, for the log; or NULL to log nothing
 * @kind: its kind
 * @target: its target, which has the text
 * @layout: if not NULL, the result has to fit the trace event of these fields. A name that is
 *          missing or cannot be trusted then reads (fault), and is no error.
 * @newcomer: if not NULL, the log tells only of this module's callees
 * @only_newcomer: no other callees are looked at
 * @needs: afterwards, what the hooks have to provide
 * @wrong: after an error, the word in the target's tail that is to blame
 * @cause: after an error, its cause
 */
struct swguard_bind {
	const char *name;
	const struct swguard_kind *kind;
	const struct swguard_target *target;
	const struct swguard_fields *layout;
	struct module *newcomer;
	bool only_newcomer;

	struct swguard_needs needs;
	const char *wrong, *cause;
};

/*
 * Returns fields that are freed by kvfree(), or an ERR_PTR(). The caller holds
 * swguard_registry_mutex, and calls swguard_catalog_release() before dropping it.
 */
struct swguard_fields *swguard_bind(struct swguard_bind *request);

#endif /* _SWGUARD_CONTROL_BIND_H */
