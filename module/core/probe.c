// SPDX-License-Identifier: GPL-2.0
/* Allocating and freeing a probe, and summing its counters. */

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core/percpu.h"
#include "core/probe.h"
#include "core/reentry_log.h"

static void swguard_probe_free(struct rcu_head *rcu)
{
	struct swguard_probe *probe = container_of(rcu, struct swguard_probe, rcu);

	swguard_refusal_log_free(&probe->refusals);
	swguard_reentry_logs_free(&probe->reentries);
	free_percpu(probe->cpu);
	if (!probe->event_owner)
		kfree(probe->event);
	kvfree(probe->fields);
	kfree(probe->at_attach);
	kfree(probe->home_modules);
	kfree(probe);
}

/* Copy text to *room, and move *room past it. */
static const char *swguard_probe_copy_string(char **room, const char *text)
{
	size_t size = strlen(text) + 1;

	*room += size;
	return memcpy(*room - size, text, size);
}

/* Returns a probe with one reference, that is neither attached nor in the registry; or NULL. */
struct swguard_probe *swguard_probe_alloc(const struct swguard_kind *kind, const char *name,
					  const struct swguard_target *target)
{
	struct swguard_probe *probe;
	char *strings;

	/* The target's five strings, each with its NUL, follow the probe in one allocation. */
	probe = kzalloc(sizeof(*probe) + strlen(target->text) + strlen(target->module) +
			strlen(target->system) + strlen(target->symbol) + strlen(target->tail) + 5,
			GFP_KERNEL);
	if (!probe)
		return NULL;
	probe->cpu = swguard_alloc_percpu(sizeof(struct swguard_probe_cpu));
	if (!probe->cpu) {
		kfree(probe);
		return NULL;
	}
	strings = (char *)(probe + 1);
	probe->target = *target;
	probe->target.text = swguard_probe_copy_string(&strings, target->text);
	probe->target.module = swguard_probe_copy_string(&strings, target->module);
	probe->target.system = swguard_probe_copy_string(&strings, target->system);
	probe->target.symbol = swguard_probe_copy_string(&strings, target->symbol);
	probe->target.tail = swguard_probe_copy_string(&strings, target->tail);
	INIT_LIST_HEAD(&probe->attached_node);
	INIT_LIST_HEAD(&probe->reentries);
	INIT_LIST_HEAD(&probe->hooks);
	probe->kind = kind;
	strscpy(probe->name, name, sizeof(probe->name));
	refcount_set(&probe->refs, 1);
	return probe;
}

/*
 * Hand a probe its fields, the first time before it is attached. Any that it had are the caller's
 * to free, after an RCU grace period.
 */
void swguard_probe_set_fields(struct swguard_probe *probe, const struct swguard_fields *fields,
			      const struct swguard_comparison *filter)
{
	int cpu;

	if (!probe->fields)
		for_each_possible_cpu(cpu)
			per_cpu_ptr(probe->cpu, cpu)->extra_work += SWGUARD_WORK_ITEM;
	/* Pairs with the dependent loads of emit/. */
	smp_store_release(&probe->fields, fields);
	/* So does this. */
	smp_store_release(&probe->filter, filter);
}

/* The probe has not been attached. It takes over the caller's reference to the scope. */
void swguard_probe_set_scope(struct swguard_probe *probe, struct swguard_probe *scope)
{
	int cpu;

	probe->scope = scope;
	probe->scope_bit = swguard_scope_bit(scope);
	for_each_possible_cpu(cpu)
		per_cpu_ptr(probe->cpu, cpu)->extra_work += SWGUARD_WORK_SCOPED;
}

void swguard_probe_put(struct swguard_probe *probe)
{
	if (!refcount_dec_and_test(&probe->refs))
		return;
	if (probe->event_owner)
		swguard_probe_put(probe->event_owner);
	if (probe->scope)
		swguard_probe_put(probe->scope);
	/* A probe without an id was never attached or published, so no hit can be using it. */
	if (probe->id)
		call_rcu(&probe->rcu, swguard_probe_free);
	else
		swguard_probe_free(&probe->rcu);
}

/* Sum each counter over the possible CPUs, so that an offline CPU's hits still count. */
void swguard_probe_totals(struct swguard_probe *probe, u64 totals[SWGUARD_NR_COUNTERS])
{
	int cpu, i;

	memset(totals, 0, SWGUARD_NR_COUNTERS * sizeof(*totals));
	for_each_possible_cpu(cpu) {
		local64_t *count = per_cpu_ptr(probe->cpu, cpu)->count;

		for (i = 0; i < SWGUARD_NR_COUNTERS; i++)
			totals[i] += local64_read(&count[i]);
	}
}

/*
 * Returns -EPERM if kernel lockdown denies this kind of probe. register_kprobe() and the other
 * registration functions do not check lockdown themselves. The fields of a line can read any of the
 * kernel's memory, so they are denied wherever kprobe events are, whatever the kind.
 */
int swguard_probe_locked_down(const struct swguard_probe *probe)
{
	enum lockdown_reason reason = probe->kind->lockdown;

	if (probe->fields && !swguard_probe_is_created(probe) && reason != LOCKDOWN_KPROBES &&
	    security_locked_down(LOCKDOWN_KPROBES))
		return -EPERM;
	return reason == LOCKDOWN_NONE ? 0 : security_locked_down(reason);
}
