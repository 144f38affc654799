// SPDX-License-Identifier: GPL-2.0
/* The memory of a probe and its hooks, and its totals. */

#include <linux/slab.h>
#include <linux/string.h>

#include "compat.h"
#include "core/probe.h"
#include "core/refusal_log.h"

/* The per-CPU allocator has no fault injection of its own. This one obeys fail-nth. */
void __percpu *swguard_alloc_percpu(size_t size)
{
#ifdef CONFIG_FAULT_INJECTION
	static struct fault_attr fault;

	if (should_fail(&fault, size))
		return NULL;
#endif
	return __alloc_percpu(size, sizeof(u64));
}

static void swguard_probe_free(struct rcu_head *rcu)
{
	struct swguard_probe *probe = container_of(rcu, struct swguard_probe, rcu);

	swguard_recursion_forget(probe);
	free_percpu(probe->cpu);
	kfree(probe->homes);
	kfree(probe);
}

/* Copy text to *room, and move *room past it. */
static const char *swguard_probe_keep(char **room, const char *text)
{
	size_t size = strlen(text) + 1;

	*room += size;
	return memcpy(*room - size, text, size);
}

struct swguard_probe *swguard_probe_alloc(const struct swguard_kind *kind, const char *name,
					  const struct swguard_target *target)
{
	struct swguard_probe *probe;
	char *strings;

	probe = kzalloc(sizeof(*probe) + strlen(target->text) + strlen(target->module) +
			strlen(target->system) + strlen(target->symbol) + 4, GFP_KERNEL);
	if (!probe)
		return NULL;
	probe->cpu = swguard_alloc_percpu(sizeof(struct swguard_probe_cpu));
	if (!probe->cpu) {
		kfree(probe);
		return NULL;
	}
	strings = (char *)(probe + 1);
	probe->target = *target;
	probe->target.text = swguard_probe_keep(&strings, target->text);
	probe->target.module = swguard_probe_keep(&strings, target->module);
	probe->target.system = swguard_probe_keep(&strings, target->system);
	probe->target.symbol = swguard_probe_keep(&strings, target->symbol);
	INIT_LIST_HEAD(&probe->hooks);
	probe->kind = kind;
	strscpy(probe->name, name, sizeof(probe->name));
	refcount_set(&probe->refs, 1);
	return probe;
}

void swguard_probe_put(struct swguard_probe *probe)
{
	if (!refcount_dec_and_test(&probe->refs))
		return;
	/* Without an id it was never attached or published. */
	if (probe->id)
		call_rcu(&probe->rcu, swguard_probe_free);
	else
		swguard_probe_free(&probe->rcu);
}

/* Possible CPUs, so that what a CPU counted stays when it goes offline. */
u64 swguard_probe_total(struct swguard_probe *probe, int counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += local64_read(&per_cpu_ptr(probe->cpu, cpu)->count[counter]);
	return sum;
}

/* register_kprobe() and its like leave lockdown to their callers. */
int swguard_probe_locked_down(const struct swguard_probe *probe)
{
	enum lockdown_reason reason = probe->kind->lockdown;

	return reason == LOCKDOWN_NONE ? 0 : security_locked_down(reason);
}

void *swguard_hook_alloc(struct swguard_probe *probe, struct module *mod, bool in_init)
{
	struct swguard_hook *hook = kzalloc(probe->kind->hook_size, GFP_KERNEL);

	if (hook)
		*hook = (struct swguard_hook){ .probe = probe, .mod = mod, .in_init = in_init };
	return hook;
}

void swguard_hook_add(struct swguard_hook *hook)
{
	refcount_inc(&hook->probe->refs);
	list_add_tail(&hook->node, &hook->probe->hooks);
}

const char *swguard_cause(const char *fmt, ...)
{
	static char texts[2][SWGUARD_CAUSE_MAX];	/* so that a cause can quote the last one */
	static unsigned int turn;
	char *text = texts[turn++ % 2];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, SWGUARD_CAUSE_MAX, fmt, args);
	va_end(args);
	return text;
}
