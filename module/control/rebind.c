// SPDX-License-Identifier: GPL-2.0
/*
 * Compiling a probe's fields again, because a module has come or gone.
 *
 * The probe's trace event exists by then, so the new fields have to fit it. But a probe that has
 * waited for its module has only guessed its types. It gets a new event, unless the old is in use.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>
#include <linux/module.h>

#include "control/bind.h"
#include "control/publish.h"
#include "control/rebind.h"
#include "core/cause.h"
#include "fields/fetch.h"
#include "fields/variants.h"

static struct swguard_fields *swguard_rebind_compile(struct swguard_probe *probe,
						     struct swguard_bind *request,
						     const char **cause)
{
	struct swguard_fields *fields;

	request->kind = probe->kind;
	request->target = &probe->target;
	fields = swguard_bind(request);
	*cause = request->cause;
	if (IS_ERR(fields) || !swguard_fetch_prepare(fields))
		return fields;
	kvfree(fields);
	return ERR_PTR(swguard_fail(cause, -ENOMEM, "out of memory"));
}

/* Returns whether anything has changed. */
static bool swguard_rebind_replace(struct swguard_probe *probe, const struct swguard_fields *fields,
				   const struct swguard_bind *request)
{
	const struct swguard_fields *old = probe->fields;

	if (swguard_fields_equal(old, fields)) {
		kvfree(fields);
		return false;
	}
	/* A hook that has been made keeps what it was asked for. */
	probe->target.needs = request->needs;
	swguard_fields_give(probe, fields);
	if (!list_empty(&probe->hooks))
		synchronize_rcu();
	kvfree(old);
	return true;
}

/* The probe has no hooks. Returns -EBUSY, with nothing changed, if it has to keep its types. */
static int swguard_rebind_afresh(struct swguard_probe *probe, struct module *mod,
				 const char **cause)
{
	struct swguard_bind request = { probe->name, .newcomer = mod, .only_newcomer = true };
	struct swguard_fields *fields = swguard_rebind_compile(probe, &request, cause);

	if (IS_ERR(fields))
		return PTR_ERR(fields);
	swguard_variants_set_flags(fields, fields->may_fault || probe->fields->may_fault,
				   fields->uses);
	if (!swguard_fields_same_layout(fields, probe->fields) &&
	    swguard_publish_new_event(probe, fields)) {
		kvfree(fields);
		return -EBUSY;
	}
	swguard_rebind_replace(probe, fields, &request);
	return 0;
}

static int swguard_rebind_found(const struct swguard_callee *callee, void *unused)
{
	return 1;
}

/* The probe is about to be attached in a module that is coming. */
int swguard_rebind_for_callees(struct swguard_probe *probe, struct module *mod, const char **cause)
{
	bool is_first = list_empty(&probe->hooks);
	struct swguard_bind request = {
		probe->name, .layout = probe->fields, .newcomer = mod,
		.only_newcomer = is_first
	};
	struct swguard_fields *fields;
	int err;

	if (!probe->fields ||
	    !(probe->fields->uses & (SWGUARD_USES_SIGNATURE | is_first * SWGUARD_USES_SYMBOLS)))
		return 0;
	err = probe->kind->each_callee(&probe->target, mod, swguard_rebind_found, NULL);
	if (err <= 0)
		return swguard_fail(cause, err, "out of memory");
	err = is_first ? swguard_rebind_afresh(probe, mod, cause) : -EBUSY;
	if (err != -EBUSY)
		return err;
	if (is_first)
		pr_notice("probe %s keeps the types of its trace event, which is in use: give each field a :TYPE\n",
			  probe->name);
	fields = swguard_rebind_compile(probe, &request, cause);
	if (!IS_ERR(fields))
		swguard_rebind_replace(probe, fields, &request);
	return PTR_ERR_OR_ZERO(fields);
}

/* The probe has hooks, and the module has come or gone. */
int swguard_rebind_for_symbols(struct swguard_probe *probe, struct module *mod, const char **cause)
{
	struct swguard_bind request = { .layout = probe->fields };
	struct swguard_fields *fields;

	if (!probe->fields || !(probe->fields->uses & SWGUARD_USES_SYMBOLS))
		return 0;
	fields = swguard_rebind_compile(probe, &request, cause);
	if (!IS_ERR(fields) && swguard_rebind_replace(probe, fields, &request))
		pr_notice("probe %s has looked its symbols up again, as module %s came or went\n",
			  probe->name, module_name(mod));
	return PTR_ERR_OR_ZERO(fields);
}
