/* SPDX-License-Identifier: GPL-2.0 */
/* A probe, its counters, one hit of it, and what a kind of probe provides. */
#ifndef _SWGUARD_PROBE_H
#define _SWGUARD_PROBE_H

#include <linux/kprobes.h>
#include <linux/list.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/refcount.h>
#include <linux/security.h>
#include <asm/local64.h>
#include <swguard/swguard.h>

#define SWGUARD_PROBES_MAX	1024
#define SWGUARD_NAME_MAX	63
#define SWGUARD_LINE_MAX	256
#define SWGUARD_BORROW_MAX	160

/* Marks what a hit can run. kprobes refuses this section, and Kbuild keeps ftrace out. */
#define __hit_path		__kprobes

#if IS_ENABLED(CONFIG_KUNIT)
#define EXPORT_SYMBOL_FOR_KUNIT(symbol)	EXPORT_SYMBOL_GPL(symbol)
#else
#define EXPORT_SYMBOL_FOR_KUNIT(...)
#endif

/* The first two are followed by the other levels. */
enum {
	SWGUARD_ADMITTED = 0,
	SWGUARD_REFUSED = SWGUARD_NR_LEVELS,
	SWGUARD_MISSED = 2 * SWGUARD_NR_LEVELS,
	SWGUARD_UNSAMPLED,
	SWGUARD_NR_COUNTERS
};

struct swguard_probe_cpu {
	struct swguard_listener *listeners;
	local64_t count[SWGUARD_NR_COUNTERS];
};

/* What a probe points at. Two probes of one kind are the same if symbol and number are. */
struct swguard_target {
	const char *text;	/* as listed */
	const char *symbol;
	long number;		/* an offset, or a system call */
};

/*
 * The registry holds one reference and each perf event another. A hit holds
 * none: a kind's detach waits for the hits of its source, and the last
 * reference frees by RCU, which waits for those of a created probe.
 */
struct swguard_probe {
	struct swguard_probe_cpu __percpu *cpu;
	struct hlist_node site_node;	/* among the probes of one tracepoint or system call */
	const struct swguard_kind *kind;
	u32 id;
	char name[SWGUARD_NAME_MAX + 1];
	struct swguard_target target;

	struct swguard_recursion *recursions;
	atomic64_t recursions_unlisted;

	atomic_t events;
	refcount_t refs;
	struct rcu_head rcu;

	/* Under swguard_registry_mutex. */
	struct list_head node;
	struct hlist_node name_node;
	struct list_head batch_node;	/* among those that a change adds, or removes */
	struct list_head detach_node;
	struct swguard_alias *alias;
	u64 missed_before;		/* by the source, up to its last detach */
	bool attached;			/* if not, it is created, or its module has gone */
	bool leaving;
};

/* Made only when somebody listens. */
struct swguard_hit {
	struct swguard_probe *probe;
	int level;
	unsigned long ip;
	unsigned long frame;	/* see swguard_frame() */
	const void *context;	/* the kind's registers, or a created probe's data */
	long value;		/* the kind's, or the size of that data */

	/* For the outputs. All but record and borrowed start out undefined. */
	struct swguard_record *record;	/* once it has been built */
	bool borrowed;			/* it covers the end of the holder's scratch */
	u8 collateral[SWGUARD_BORROW_MAX];	/* which is kept here meanwhile */
	struct swguard_sample {
		struct pt_regs *regs, own_regs;
		void *raw;
		int raw_size;
		/* perf writes to a record even if it does not output it. */
		u64 no_record[sizeof_field(struct swguard_record, reserved) / sizeof(u64)];
	} sample;
};

/* Operations that fail return an errno and point *cause at a reason for the log. */
struct swguard_kind {
	const char *name;
	u8 record_kind;
	enum lockdown_reason lockdown;
	size_t probe_size;	/* of a structure that begins with the probe */

	/* Fill in symbol and number. symbol may point into text, which is there to be cut up. */
	int (*parse)(struct swguard_target *target, char *text, const char **cause);
	int (*attach)(struct swguard_probe *probe, const char **cause);
	/* Takes a list through detach_node, and returns when no hit is in flight. */
	void (*detach)(struct list_head *probes);

	/* The rest are optional. */
	bool (*points_into)(struct swguard_probe *probe, struct module *mod);
	/* Look for the target again, now that the set of modules has changed. */
	int (*rematch)(struct swguard_probe *probe);
	/* What the source has dropped since the attach. */
	u64 (*missed)(struct swguard_probe *probe);

	bool context_is_regs;
	u16 payload_size;
	void (*fill)(struct swguard_record *record, const struct swguard_hit *hit);
};

static inline int swguard_fail(const char **cause, int err, const char *why)
{
	*cause = why;
	return err;
}

static __always_inline bool swguard_probe_is_created(const struct swguard_probe *probe)
{
	return probe->kind->record_kind == SWGUARD_KIND_CREATED;
}

static __always_inline void swguard_probe_count(struct swguard_probe *probe, int counter)
{
	local64_inc(&raw_cpu_ptr(probe->cpu)->count[counter]);
}

void __percpu *swguard_alloc_percpu(size_t size);
struct swguard_probe *swguard_probe_alloc(const struct swguard_kind *kind, const char *name,
					  const struct swguard_target *target);
void swguard_probe_put(struct swguard_probe *probe);
u64 swguard_probe_total(struct swguard_probe *probe, int counter);
int swguard_probe_locked_down(const struct swguard_probe *probe);

#endif /* _SWGUARD_PROBE_H */
