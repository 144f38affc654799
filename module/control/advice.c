// SPDX-License-Identifier: GPL-2.0
/* Log lines about a new probe that is valid, but may not do what its author expects. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "arch/syscall.h"
#include "borrowed/event_search.h"
#include "control/advice.h"
#include "control/attach.h"
#include "core/module_list.h"
#include "core/registry.h"
#include "core/symbols.h"
#include "trace/probe_event.h"
#include "perf/sysfs.h"
#include "sources/syntax.h"

#define CLASH	"probe %s has the name of %s, which perf 6.1 cannot parse while the probe exists\n"

/* Returns what else the perf tool knows by the probe's name, or NULL. */
static const char *swguard_advice_name_clash(const struct swguard_probe *probe)
{
	if (swguard_sysfs_has_pmu(probe->name))
		return "a PMU";
	if (swguard_event_exists(NULL, probe->name))
		return "a trace event";
	if (swguard_event_exists(probe->name, NULL))
		return "a trace system";
	return NULL;
}

/* Whether a field starts from an argument, by its number or at an entry by its register. */
static bool swguard_advice_fetches_arguments(const struct swguard_probe *probe)
{
	const struct swguard_fields *fields = probe->fields;
	unsigned int i;

	for (i = 0; fields && i < fields->nr_fields && !probe->kind->retval_base; i++)
		if (fields->fetches[i].base == SWGUARD_BASE_CONTEXT && !probe->target.number)
			return !(fields->uses & SWGUARD_USES_NAMES);
	return strstr(probe->target.tail, "$arg");
}

static void swguard_advice_on_wrappers(const struct swguard_probe *probe)
{
	const char *symbol = probe->target.symbol;
	size_t native = str_has_prefix(symbol, SWGUARD_WRAPPER_PREFIX);

	if (!probe->kind->names_functions || !swguard_advice_fetches_arguments(probe) ||
	    !(native || str_has_prefix(symbol, SWGUARD_WRAPPER_TWIN_PREFIX)))
		return;
	pr_warn("probe %s is on a wrapper, whose one argument points at the user's registers: %s:%s has the call's arguments\n",
		probe->name, probe->kind->retval_base ? "sysret" : "syscall",
		native ? symbol + native : "*");
}

static void swguard_advice_on_clones(const struct swguard_probe *probe)
{
	const struct swguard_target *target = &probe->target;
	const char *clone;

	if (!probe->kind->names_functions || target->form != SWGUARD_BY_NAME ||
	    swguard_syntax_is_glob(target->symbol))
		return;
	clone = swguard_symbols_find_clone(swguard_module_list_find(target->module),
					   target->symbol);
	if (clone)
		pr_notice("probe %s does not count direct calls of %s, which the compiler has made of %s\n",
			  probe->name, clone, target->symbol);
}

static void swguard_advice_on_target(const struct swguard_probe *probe)
{
	if (swguard_attach_is_waiting(probe))
		pr_notice("probe %s is waiting for module %s\n", probe->name, probe->target.module);
	else
		swguard_advice_on_clones(probe);
}

void swguard_advise(struct swguard_probe *probe)
{
	const char *never = probe->kind->never_hit ? probe->kind->never_hit(probe) : NULL;
	const char *clash = NULL;

	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		clash = swguard_advice_name_clash(probe);
	if (clash)
		pr_warn(CLASH, probe->name, clash);
	if (probe->event && swguard_registry_find(probe->event->name, false))
		pr_warn(CLASH, probe->event->name, "a trace event");
	if (never)
		pr_warn("probe %s will never be hit: %s\n", probe->name, never);
	if (probe->fields && probe->fields->nr_fields && !SWGUARD_CAN_ADD_EVENTS)
		pr_notice_once("this kernel lets no module add a trace event, so fields come packed in the data of swguard_hit\n");
	swguard_advice_on_wrappers(probe);
	swguard_advice_on_target(probe);
	if (probe->leads_scope)
		swguard_advice_on_target(probe->scope);
}
