// SPDX-License-Identifier: GPL-2.0
/* Log lines about a new probe that is valid, but may not do what its author expects. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/namei.h>
#include <linux/path.h>
#include <linux/sched.h>

#include "compat.h"
#include "control/advice.h"
#include "control/attach.h"
#include "core/module_list.h"
#include "core/registry.h"
#include "core/symbols.h"
#include "fields/probe_event.h"
#include "perf/sysfs.h"
#include "sources/syntax.h"
#include "sources/tracepoint.h"

#define SYSTEM_FILE	"/sys/kernel/tracing/events/%s/enable"
#define CLASH	"probe %s has the name of %s, which perf 6.1 cannot parse while the probe exists\n"

/* No export lists the trace systems, so look in tracefs, as the perf tool does. */
static bool swguard_advice_is_trace_system(const char *name)
{
	char file[sizeof(SYSTEM_FILE) + SWGUARD_NAME_MAX];
	struct path path;

	scnprintf(file, sizeof(file), SYSTEM_FILE, name);
	/* The last close of "probes" can come from an exiting task, after exit_fs() has run. */
	if (!current->fs || kern_path(file, 0, &path))
		return false;
	path_put(&path);
	return true;
}

static bool swguard_advice_is_probe_event(const char *name)
{
	int len = strlen(name) - strlen(SWGUARD_EVENT_SUFFIX);
	char owner_name[SWGUARD_NAME_MAX + 1];
	const struct swguard_probe *owner;

	if (len <= 0 || strcmp(name + len, SWGUARD_EVENT_SUFFIX))
		return false;
	strscpy(owner_name, name, len + 1);
	owner = swguard_registry_find(owner_name, false);
	return owner && owner->event;
}

/* Returns what else the perf tool knows by the probe's name, or NULL. */
static const char *swguard_advice_name_clash(const struct swguard_probe *probe)
{
	const char *name = probe->name;

	if (swguard_sysfs_has_pmu(name))
		return "a PMU";
	if (str_has_prefix(name, "sys_enter_") || str_has_prefix(name, "sys_exit_") ||
	    swguard_advice_is_probe_event(name) ||
	    (IS_ENABLED(CONFIG_TRACEPOINTS) && swguard_tracepoint_find(name)))
		return "a trace event";
	/*
	 * The caller of swguard_probe_create() may hold locks that kern_path() would
	 * deadlock on.
	 */
	if (!swguard_probe_is_created(probe) && swguard_advice_is_trace_system(name))
		return "a trace system";
	return NULL;
}

static void swguard_advice_on_clones(struct swguard_probe *probe)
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
	if (probe->fields && !SWGUARD_CAN_ADD_EVENTS)
		pr_notice_once("this kernel lets no module add a trace event, so fields come packed in the data of swguard_hit\n");
	if (swguard_attach_is_waiting(probe))
		pr_notice("probe %s is waiting for module %s\n", probe->name, probe->target.module);
	else
		swguard_advice_on_clones(probe);
}
