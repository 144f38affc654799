// SPDX-License-Identifier: GPL-2.0
/*
 * The shared guard, which every probe emits through, and its buffers. Because all probes share it,
 * no probe can fire inside the handler of any other at the same level.
 *
 * A holder has preemption off, and so stays on its CPU and is an RCU reader. The slot's buffers are
 * the holder's alone: an interrupt runs at another level and uses other buffers, so a record can be
 * built with interrupts on. The gets are in emit/, because they report their refusals to perf.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/export.h>
#include <linux/hashtable.h>

#include "core/context.h"
#include "core/hit.h"
#include "core/percpu.h"

DEFINE_SWGUARD(__swguard_shared);
EXPORT_PER_CPU_SYMBOL_GPL(__swguard_shared);

DEFINE_STATIC_KEY_FALSE(__swguard_hit_event_v2);
EXPORT_SYMBOL_GPL(__swguard_hit_event_v2);

struct swguard_buffers __percpu *swguard_buffers __read_mostly;

static DEFINE_PER_CPU(struct swguard_probe_cpu, swguard_direct_cpu);

/* This probe is not in the registry, so it has no id, no hook and no perf event. */
struct swguard_probe swguard_direct_probe = {
	.cpu = &swguard_direct_cpu,
	.name = "[direct]",
	.hooks = LIST_HEAD_INIT(swguard_direct_probe.hooks),
};

/* The parentheses keep the macro of the same name, which is the inline form, from expanding. */
__hit_path void (swguard_put_recursion_context)(int rctx)
{
	const char *fault = __swguard_try_put(&__swguard_shared, rctx);

	WARN_ONCE(fault, "swguard: put %s, in %pS\n", fault, (void *)_RET_IP_);
}
EXPORT_SYMBOL_GPL(swguard_put_recursion_context);

__hit_path void *swguard_scratch(int rctx)
{
	if (WARN_ON_ONCE(rctx < 0 || rctx >= SWGUARD_NR_LEVELS))
		return NULL;
	return swguard_context_buffers(rctx)->scratch;
}
EXPORT_SYMBOL_GPL(swguard_scratch);

/* The created probes, through site_node, keyed by their addresses. */
static DEFINE_HASHTABLE(created, 6);
static DEFINE_SPINLOCK(created_lock);

void swguard_context_remember(struct swguard_probe *probe)
{
	spin_lock(&created_lock);
	hash_add_rcu(created, &probe->site_node, swguard_probe_token(probe));
	spin_unlock(&created_lock);
}

/*
 * Whether the token in a slot of a watched guard can be followed. We have no list of those guards,
 * so a slot that is held when its probe is destroyed keeps the probe's address. A new probe may get
 * that address, but is not the holder if it has never been admitted here.
 */
bool __hit_path swguard_context_may_hold(const struct swguard_probe *probe, int level)
{
	struct swguard_probe *known;

	hash_for_each_possible_rcu_notrace(created, known, site_node, swguard_probe_token(probe))
		if (known == probe)
			break;
	return known && local64_read(&raw_cpu_ptr(known->cpu)->count[SWGUARD_ADMITTED + level]);
}

/* The probe is about to be freed, and a slot may still be held in its name. */
void swguard_context_forget(struct swguard_probe *probe)
{
	unsigned long token = swguard_probe_token(probe), *slot;
	int cpu, level;

	spin_lock(&created_lock);
	hash_del_rcu(&probe->site_node);
	spin_unlock(&created_lock);
	for_each_possible_cpu(cpu) {
		for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
			slot = &per_cpu(__swguard_shared, cpu).holder[level];
			if (READ_ONCE(*slot) == token)
				cmpxchg(slot, token, SWGUARD_TOKEN_UNKNOWN);
		}
	}
}

/* The buffers are allocated, because the static per-CPU data of all modules shares 8 KiB. */
int swguard_context_init(void)
{
	WRITE_ONCE(swguard_buffers,
		   swguard_alloc_percpu(SWGUARD_NR_LEVELS * sizeof(struct swguard_buffers)));
	if (swguard_buffers)
		return 0;
	pr_err("no memory for the scratch buffers\n");
	return -ENOMEM;
}

void swguard_context_uninit(void)
{
	/*
	 * Built into the kernel, we get here only if our initcall fails. Other code can still call
	 * the exported functions after that, and may hold a slot now, so keep the buffers.
	 */
	if (!IS_BUILTIN(CONFIG_SWGUARD))
		free_percpu(swguard_buffers);
}
