// SPDX-License-Identifier: GPL-2.0
/*
 * Making and removing the probes of other modules. The functions are documented in
 * <swguard/swguard.h>, and sources/created.c fires the probes.
 */

#include <linux/export.h>

#include "control/parse.h"
#include "control/transaction.h"
#include "sources/kinds.h"

struct swguard_probe *swguard_probe_create(const char *name)
{
	char folded[SWGUARD_NAME_MAX + 1];
	struct swguard_probe *probe;
	const char *cause;
	int err;

	name = name ?: "";
	err = swguard_parse_name(folded, name, &cause);
	probe = err ? ERR_PTR(err) :
		      swguard_transaction_create(&swguard_created_kind, folded, &cause);
	if (IS_ERR(probe))
		swguard_config_error_log(name, strlen(name), cause);
	return probe;
}
EXPORT_SYMBOL_GPL(swguard_probe_create);

void swguard_probe_destroy(struct swguard_probe *probe)
{
	if (!IS_ERR_OR_NULL(probe))
		swguard_transaction_destroy(probe);
}
EXPORT_SYMBOL_GPL(swguard_probe_destroy);
