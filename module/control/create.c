// SPDX-License-Identifier: GPL-2.0
/*
 * Making, reading and removing the probes of other modules. The functions are documented in
 * <swguard/swguard.h>, and sources/created.c fires the created probes.
 */

#include <linux/export.h>

#include "control/attach.h"
#include "control/error_log.h"
#include "control/parse.h"
#include "control/module_notifier.h"
#include "control/transaction.h"
#include "core/context.h"
#include "sources/kinds.h"

static struct swguard_probe *swguard_create(const char *name, const struct swguard_probe_type *type)
{
	char folded[SWGUARD_NAME_MAX + 1], buffer[SWGUARD_CAUSE_MAX];
	struct swguard_probe *probe;
	const char *cause;
	int err;

	name = name ?: "";
	err = swguard_parse_name(folded, name, &cause);
	if (!err && type && !strcmp(folded, "swguard"))
		err = swguard_fail(&cause, -EINVAL, SWGUARD_EVENT_NAME_TAKEN);
	probe = err ? ERR_PTR(err) :
		      swguard_transaction_create(&swguard_created_kind, folded, type, buffer);
	if (IS_ERR(probe))
		swguard_error_print(name, strlen(name), err ? cause : buffer);
	else
		swguard_context_remember(probe);
	return probe;
}

struct swguard_probe *swguard_probe_create(const char *name)
{
	return swguard_create(name, NULL);
}
EXPORT_SYMBOL_GPL(swguard_probe_create);

struct swguard_probe *swguard_probe_create_typed(const char *name,
						 const struct swguard_field *fields,
						 size_t nr_fields)
{
	return swguard_create(name, &(struct swguard_probe_type){ fields, nr_fields });
}
EXPORT_SYMBOL_GPL(swguard_probe_create_typed);

struct swguard_probe *swguard_probe_attach(const char *line)
{
	size_t len = line ? strlen(line) : 0, end = line ? strcspn(line, SWGUARD_LINE_ENDS) : 0;
	struct swguard_probe *probe;
	int err;

	line = line ?: "";
	if (*skip_spaces(line + end)) {
		swguard_error_print(line, len, "expected one line");
		return ERR_PTR(-EINVAL);
	}
	err = swguard_notifier_hook_caller(_RET_IP_);
	if (err)
		return ERR_PTR(err);
	probe = swguard_transaction_attach(line, end);
	/* The probe has seen the locks and allocations of its own attaching. */
	if (!IS_ERR(probe))
		swguard_attach_count(probe, probe->at_attach);
	return probe;
}
EXPORT_SYMBOL_GPL(swguard_probe_attach);

void swguard_probe_read(const struct swguard_probe *probe, struct swguard_counts *counts)
{
	const struct swguard_counts *before;
	int level;

	*counts = (struct swguard_counts){ };
	if (IS_ERR_OR_NULL(probe))
		return;
	swguard_attach_count((struct swguard_probe *)probe, counts);
	before = probe->at_attach;
	if (!before)
		return;
	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		counts->admitted[level] -= before->admitted[level];
	counts->refused -= before->refused;
	counts->missed -= before->missed;
	counts->unsampled -= before->unsampled;
	counts->filtered -= before->filtered;
}
EXPORT_SYMBOL_GPL(swguard_probe_read);

void swguard_probe_destroy(struct swguard_probe *probe)
{
	if (IS_ERR_OR_NULL(probe))
		return;
	if (swguard_probe_is_created(probe))
		swguard_context_forget(probe);
	swguard_transaction_destroy(probe);
}
EXPORT_SYMBOL_GPL(swguard_probe_destroy);
