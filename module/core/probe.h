/* SPDX-License-Identifier: GPL-2.0 */
/* A probe, its counters, and its lifetime. */
#ifndef _SWGUARD_CORE_PROBE_H
#define _SWGUARD_CORE_PROBE_H

#include <linux/list.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>
#include <asm/local64.h>
#include <swguard/swguard.h>

#include "arch/memory.h"
#include "core/kind.h"
#include "core/limits.h"
#include "core/refusal_log.h"
#include "core/target.h"

/* The index of a probe's counter. Add the level to the first two. */
enum swguard_counter {
	SWGUARD_ADMITTED = 0,
	SWGUARD_REFUSED = SWGUARD_NR_LEVELS,
	SWGUARD_MISSED = 2 * SWGUARD_NR_LEVELS,	/* dropped before the guard, or a filter faulted */
	SWGUARD_UNSAMPLED,			/* outputs that were due, and were withheld */
	SWGUARD_FILTERED,
	SWGUARD_NR_COUNTERS
};

/*
 * What extra_work counts in. A probe without a scope stays within SWGUARD_WORK_USUAL, and no token
 * of the shared guard does: that is either odd, or the address of a probe.
 */
#define SWGUARD_WORK_ITEM	2UL
#define SWGUARD_WORK_SCOPED	BIT(24)
#define SWGUARD_WORK_USUAL	(SWGUARD_WORK_SCOPED - SWGUARD_WORK_ITEM)

/**
 * struct swguard_probe_cpu - a probe's state on one CPU
 * @extra_work: SWGUARD_WORK_ITEM if the probe has fields, and again for each event on @perf_events;
 *              plus SWGUARD_WORK_SCOPED if it has a scope
 * @count: the counters, by enum swguard_counter. Only this CPU writes them.
 * @perf_events: the sampling and live events that perf has scheduled here. See perf/event.h.
 * @storm: the probe's score in this CPU's loop check. It belongs to perf/storm.c.
 * @storm.check: the number of the check that the score is for
 * @storm.round: the last round of that check in which the probe asked for a wakeup
 * @storm.busy_rounds: in how many rounds of that check the probe asked for a wakeup
 */
struct swguard_probe_cpu {
	unsigned long extra_work;
	local64_t count[SWGUARD_NR_COUNTERS];
	struct swguard_perf_event *perf_events;
	struct {
		u32 check;
		u16 round;
		u16 busy_rounds;
	} storm;
};

/**
 * struct swguard_probe - a named source of hits: one row of stats, and one event of the PMU
 * @cpu: the counters and perf events of each CPU
 * @event: the trace event of a probe that has fields, or NULL. It is freed by kfree().
 * @site_node: in the RCU list of the probes that share one tracepoint or system call. For a
 *             created probe, in the hash table of core/context.c.
 * @kind: how the probe is attached, and what its hits carry
 * @id: the number by which perf events and records name the probe. It is 0 until the
 *      probe's transaction begins to commit, and is never used for another probe.
 * @name: in lower case, and unique among the probes that are not @removing
 * @target: what the probe points at. Its strings are in the probe's own allocation.
 * @fields: the probe's fields and filter, or NULL. It is freed by kvfree(). control/rebind.c can
 *          replace it, so a hit reads the pointer once.
 * @filter: the first comparison in @fields, or NULL if the probe has no filter
 * @scope: for a probe with a "within", the hidden probe that hooks those functions; or NULL. It is
 *         never published, and scopes have ids of their own.
 * @scope_bit: swguard_scope_bit() of @scope, or 0
 * @leads_scope: of the probes that share @scope, this was attached first
 * @event_owner: the destroyed probe whose trace event this probe has taken over, or NULL. The
 *               event is still that probe's to free, so this probe has a reference to it.
 * @at_attach: for a probe of swguard_probe_attach(), its counts when that returned; or NULL
 * @refusals: the probe's rows in the file "recursions"
 * @nr_events: how many perf events are open on the probe
 * @refs: one reference for the registry, one for each hook, one for each perf event, one for
 *        a trace event that has outlived the probe, and one for each probe whose scope this is
 * @rcu: for freeing the probe
 * @node: in swguard_registry, once the probe has been published
 * @name_node: in the registry's hash table of names
 * @batch_node: in a transaction's list of added probes, or in its list of removed probes
 * @attached_node: in the list of control/attach.c, from swguard_attach() to swguard_attach_end()
 * @nr_scoped: for a scope, how many probes on that list have it
 * @reentries: for a reentry probe, the struct swguard_reentry_log of each function
 * @hooks: the probe's struct swguard_hook, through their node
 * @home_modules: for a target that only modules had, their names as ",A,B,". The probe
 *                attaches to no other module. NULL for any other probe.
 * @why_unhooked: what the listing says of the probe while @hooks is empty
 * @sysfs_name: the probe's file in the PMU's directory "events"
 * @missed_by_old_hooks: the missed hits of hooks that have been freed
 * @hooks_lock: a bit spinlock, which writers of @hooks and @missed_by_old_hooks hold as well as the
 *              mutex. swguard_probe_read() takes only this, which no probe on locks can see.
 * @misses_logged: the log has said that calls were missed. It belongs to sources/call_pools.c.
 * @removing: the transaction that is under way will remove the probe
 *
 * swguard_registry_mutex protects @node and the members after it.
 *
 * A hit holds no reference. Two things keep its probe alive. A kind's detach() waits for
 * running handlers before the hook's reference is dropped. And the last reference frees
 * the probe only after an RCU grace period, which covers the hits of a created probe,
 * because those have no hook and run with preemption off.
 */
struct swguard_probe {
	struct swguard_probe_cpu __percpu *cpu;
	struct swguard_probe_event *event;
	struct hlist_node site_node;
	const struct swguard_kind *kind;
	u32 id;
	char name[SWGUARD_NAME_MAX + 1];
	struct swguard_target target;
	const struct swguard_fields *fields;
	const struct swguard_comparison *filter;
	struct swguard_probe *scope;
	u16 scope_bit;
	bool leads_scope;
	struct swguard_probe *event_owner;
	struct swguard_counts *at_attach;

	struct swguard_refusal_log refusals;

	atomic_t nr_events;
	refcount_t refs;
	struct rcu_head rcu;

	struct list_head node;
	struct hlist_node name_node;
	struct list_head batch_node;
	struct list_head attached_node;
	unsigned int nr_scoped;
	struct list_head reentries;
	struct list_head hooks;
	char *home_modules;
	const char *why_unhooked;
	struct swguard_sysfs_name *sysfs_name;
	u64 missed_by_old_hooks;
	unsigned long hooks_lock;
	bool misses_logged;
	bool removing;
};

/* Other modules use these offsets. To move one, change the version in <swguard/inline.h>. */
static_assert(offsetof(struct swguard_probe, cpu) == offsetof(struct __swguard_probe, cpu));
static_assert(offsetof(struct swguard_probe_cpu, extra_work) ==
	      offsetof(struct __swguard_probe_cpu, extra_work));
static_assert(offsetof(struct swguard_probe_cpu, count[SWGUARD_ADMITTED]) ==
	      offsetof(struct __swguard_probe_cpu, admitted));

#define swguard_probe_of_site_node(node)	hlist_entry(node, struct swguard_probe, site_node)

/* Whether a module made the probe with swguard_probe_create(). */
static __always_inline bool swguard_probe_is_created(const struct swguard_probe *probe)
{
	return probe->kind->record_kind == SWGUARD_KIND_CREATED;
}

/* Whether a module has created or attached the probe, and is the only one that may remove it. */
static inline bool swguard_probe_is_owned(const struct swguard_probe *probe)
{
	return swguard_probe_is_created(probe) || probe->at_attach;
}

/* The bit that stands for a scope in the task table. No two of 16 scopes in a row share one. */
static inline u16 swguard_scope_bit(const struct swguard_probe *scope)
{
	return BIT(scope->id % 16);
}

/* Add one to a counter of this CPU. The caller has preemption off. */
static __always_inline void swguard_probe_count(struct swguard_probe *probe, long counter)
{
	swguard_cpu_local64_inc(&probe->cpu->count[counter]);
}

static inline const char *swguard_level_name(unsigned int level)
{
	static const char * const names[] = { "task", "softirq", "hardirq", "nmi" };

	return names[level % SWGUARD_NR_LEVELS];
}

struct swguard_probe *swguard_probe_alloc(const struct swguard_kind *kind, const char *name,
					  const struct swguard_target *target);
void swguard_probe_set_fields(struct swguard_probe *probe, const struct swguard_fields *fields,
			      const struct swguard_comparison *filter);
void swguard_probe_set_scope(struct swguard_probe *probe, struct swguard_probe *scope);
void swguard_probe_put(struct swguard_probe *probe);
void swguard_probe_totals(struct swguard_probe *probe, u64 totals[SWGUARD_NR_COUNTERS]);
int swguard_probe_locked_down(const struct swguard_probe *probe);

#endif /* _SWGUARD_CORE_PROBE_H */
