/* SPDX-License-Identifier: GPL-2.0 */
/* A probe, its counters, one hit of it, and what a kind of probe provides. */
#ifndef _SWGUARD_CORE_PROBE_H
#define _SWGUARD_CORE_PROBE_H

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
#define SWGUARD_CAUSE_MAX	256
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

/* What storm.c has seen of a probe on one CPU. */
struct swguard_suspect {
	u32 inquiry;	/* the last one in which the probe's output asked for a wakeup */
	u16 round;	/* the last round of that inquiry in which it did */
	u16 strikes;	/* in how many rounds it did */
};

struct swguard_probe_cpu {
	struct swguard_listener *listeners;
	local64_t count[SWGUARD_NR_COUNTERS];
	struct swguard_suspect suspect;
};

enum swguard_form {
	SWGUARD_BY_NAME,
	SWGUARD_BY_ADDRESS,	/* number is an address, or an offset from _text or _stext */
	SWGUARD_BY_FTRACE_GLOB,	/* one probe for whatever ftrace matches, now or later */
	SWGUARD_TO_EXPAND,	/* a glob that stands for one probe for each match */
};

/**
 * struct swguard_target - what a probe points at
 * @text: the target as it was written, and as it is listed
 * @module: the module that the probe is confined to, or ""
 * @system: a tracepoint's trace system, or ""
 * @symbol: the name or glob of the function or tracepoint, or ""
 * @number: an offset, an address, or the number of a system call
 * @form: how to read @symbol and @number
 *
 * Two probes of one kind are the same if @module, @symbol and @number are.
 */
struct swguard_target {
	const char *text, *module, *system, *symbol;
	long number;
	enum swguard_form form;
};

#define SWGUARD_NO_TARGET \
	((struct swguard_target){ .text = "", .module = "", .system = "", .symbol = "" })

/**
 * struct swguard_hook - one registration of a probe with the kernel
 * @node: in the probe's list, and then in that of hooks that wait to be detached
 * @probe: the probe, of which the hook holds a reference
 * @mod: the module whose code is hooked, or NULL
 * @in_init: that code is freed when the module's init ends
 *
 * A probe has a hook for each copy of its function, and none while its module is
 * not loaded. A kind embeds this at the start of a structure of its own.
 */
struct swguard_hook {
	struct list_head node;
	struct swguard_probe *probe;
	struct module *mod;
	bool in_init;
};

/*
 * The registry holds one reference and each hook and perf event another. A hit
 * holds none: a kind's detach waits for the hits of its source, and the last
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
	struct list_head hooks;
	char *homes;			/* ",A,B,": the modules that it stays with; see attach.c */
	const char *state;		/* for the listing: why there is no hook */
	struct swguard_alias *alias;
	u64 missed_before;		/* by hooks that have gone */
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

/* Takes the text of one probe, such as "syscall:openat". */
typedef int (*swguard_line_taker)(const char *line, void *data);

/* Operations that fail return an errno and point *cause at a reason for the log. */
struct swguard_kind {
	const char *name;
	u8 record_kind;
	enum lockdown_reason lockdown;
	bool names_functions;		/* so a target can have several copies, and clones */
	bool detach_early;		/* before the kernel hears that a module is going */
	size_t hook_size;		/* of a structure that begins with the hook */
	unsigned int detach_max;	/* the most hooks for one call of detach; 0 is any */

	/* Fill in the target. Its strings may point into text, which is there to be cut up. */
	int (*parse)(struct swguard_target *target, char *text, const char **cause);
	/*
	 * Add hooks for the target in the module @only, or with NULL, wherever it is.
	 * Returns -ENOENT if it is not there. The caller drops the hooks of a failed call.
	 */
	int (*attach)(struct swguard_probe *probe, struct module *only, const char **cause);
	/* Unregister a list of hooks, and return when no hit is in flight. */
	void (*detach)(struct list_head *hooks);

	/* The rest are optional. */
	/* Give take() a line for each match of a SWGUARD_TO_EXPAND target, until it fails. */
	int (*expand)(const struct swguard_kind *kind, const struct swguard_target *target,
		      swguard_line_taker take, void *data);
	/* Match a SWGUARD_BY_FTRACE_GLOB target again, now that the set of modules has changed. */
	int (*rematch)(struct swguard_hook *hook);
	/* How many hits the kernel has dropped before they reached the hook. */
	u64 (*missed)(struct swguard_hook *hook);
	/* Why a probe that was attached will never be hit, or NULL. */
	const char *(*never_hit)(const struct swguard_probe *probe);

	bool context_is_regs;
	u16 payload_size;
	void (*fill)(struct swguard_record *record, const struct swguard_hit *hit);
};

static inline int swguard_fail(const char **cause, int err, const char *why)
{
	*cause = why;
	return err;
}

/* Under swguard_registry_mutex, and the text lasts until the next call but one. */
__printf(1, 2) const char *swguard_cause(const char *fmt, ...);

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

/* A kind allocates a hook, registers it with the kernel, and then either adds it or kfree()s it. */
void *swguard_hook_alloc(struct swguard_probe *probe, struct module *mod, bool in_init);
void swguard_hook_add(struct swguard_hook *hook);

#endif /* _SWGUARD_CORE_PROBE_H */
