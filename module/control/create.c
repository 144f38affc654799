// SPDX-License-Identifier: GPL-2.0
/* Probes that other modules create, and emit through themselves. */

#include <linux/export.h>

#include "control/transaction.h"
#include "control/parse.h"

static const struct swguard_kind swguard_created_kind = {
	.name = "created",
	.record_kind = SWGUARD_KIND_CREATED,
	.lockdown = LOCKDOWN_NONE,
};

struct swguard_probe *swguard_probe_create(const char *name)
{
	char folded[SWGUARD_NAME_MAX + 1];
	struct swguard_probe *probe;
	const char *cause;
	int err;

	name = name ?: "";
	err = swguard_parse_name(folded, name, &cause);
	probe = err ? ERR_PTR(err) : swguard_change_add_one(&swguard_created_kind, folded, &cause);
	if (IS_ERR(probe))
		swguard_change_log(name, strlen(name), cause);
	return probe;
}
EXPORT_SYMBOL_GPL(swguard_probe_create);

void swguard_probe_destroy(struct swguard_probe *probe)
{
	if (!IS_ERR_OR_NULL(probe))
		swguard_change_remove_one(probe);
}
EXPORT_SYMBOL_GPL(swguard_probe_destroy);
