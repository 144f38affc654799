/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the rest of the module and each kind of probe in sources/. */
#ifndef _SWGUARD_CORE_KIND_H
#define _SWGUARD_CORE_KIND_H

#include <linux/security.h>
#include <linux/types.h>

#include "compat.h"

struct module;
struct swguard_hit;
struct swguard_hook;
struct swguard_probe;
struct swguard_record;
struct swguard_target;

/* Adds the probe that one line describes, such as "syscall:openat". Returns 0 or an errno. */
typedef int (*swguard_add_line_fn)(const char *line, void *data);

/**
 * struct swguard_kind - a kind of probe, such as kprobe or syscall
 * @name: the KIND of a line "[NAME=]KIND:TARGET"
 * @record_kind: the SWGUARD_KIND_* value that its records carry
 * @lockdown: the reason for which kernel lockdown denies this kind, or LOCKDOWN_NONE
 * @names_functions: targets are names of functions. Several functions can share a name,
 *                   and the compiler can have made clones of each.
 * @detach_early: hooks in a module that is going must be detached before the kernel's own
 *                module notifiers run. Other kinds are detached after those.
 * @hook_size: the size of the kind's own hook structure, which begins with a struct
 *             swguard_hook
 * @detach_max: the most hooks that one call of @detach takes, or 0 for any number
 * @parse: fill in the target from the text. The text may be cut up, and the target's
 *         strings may point into it. Must not look the target up or change any state.
 * @attach: register the probe with the kernel, and add a hook for each registration. If
 *          only is not NULL, attach in that module alone. Returns -ENOENT if the target is
 *          not there. After an error, the caller drops any hooks that were added.
 * @start: optional. Called for each new probe once @attach has been called for all the probes of
 *         its transaction, so that a kind can register them together, and after @attach in a module
 *         that is coming. After an error, and if it is never called, the caller drops the hooks.
 * @detach: unregister a list of hooks, and return when none of their handlers is running.
 *          The caller frees the hooks.
 * @expand: call add_line() for each match of a SWGUARD_TO_EXPAND target, and stop at its
 *          first error. Needed if @parse can give that form.
 * @rematch: match a SWGUARD_BY_FTRACE_GLOB target again, after a module has come or gone.
 *           Needed if @parse can give that form.
 * @missed: optional. Returns how many hits the kernel dropped before the hook's handler.
 * @never_hit: optional. Returns why an attached probe can never be hit, or NULL.
 * @context_is_regs: the context of a hit is a struct pt_regs, which samples can use
 * @payload_size: how many bytes of a record's payload @fill writes
 * @fill: optional. Write the payload of a record whose header is complete. Runs in a hit,
 *        at any level, so it must be __hit_path and must not fault or take a lock.
 * @nr_args: the highest N for which a field can fetch $argN
 * @why_no_more_args: the reason that a user is given for that limit
 * @may_lose_args: @argument can fail
 * @has_registers: the context of a hit has the kernel's registers, so a field can fetch %REG
 * @argument_offset: optional. If argument n, from 0, is the long at one offset from the context of
 *                   every hit of the target, returns that offset, and else a negative number.
 * @argument: get argument n, or return false if it has been lost. Needed for each argument that
 *            has no @argument_offset.
 * @retval: optional. Returns $retval.
 * @duration: optional. Returns $duration.
 *
 * @argument, @retval and @duration run as @fill does, and only for a probe that has fields.
 * @attach, @start, @detach, @expand, @rematch, @missed and @never_hit run under
 * swguard_registry_mutex, and may sleep. An operation that takes a cause sets it when it
 * fails: see core/cause.h. The kind "created" has no operations, because its probes have
 * no target and no hooks.
 */
struct swguard_kind {
	const char *name;
	u8 record_kind;
	enum lockdown_reason lockdown;
	bool names_functions;
	bool detach_early;
	size_t hook_size;
	unsigned int detach_max;

	int (*parse)(struct swguard_target *target, char *text, const char **cause);
	int (*attach)(struct swguard_probe *probe, struct module *only, const char **cause);
	int (*start)(struct swguard_probe *probe, const char **cause);
	void (*detach)(struct list_head *hooks);
	int (*expand)(const struct swguard_kind *kind, const struct swguard_target *target,
		      swguard_add_line_fn add_line, void *data);
	int (*rematch)(struct swguard_hook *hook);
	u64 (*missed)(struct swguard_hook *hook);
	const char *(*never_hit)(const struct swguard_probe *probe);

	bool context_is_regs;
	u16 payload_size;
	void (*fill)(struct swguard_record *record, const struct swguard_hit *hit);

	unsigned int nr_args;
	const char *why_no_more_args;
	bool may_lose_args;
	bool has_registers;
	int (*argument_offset)(const struct swguard_target *target, unsigned int n);
	bool (*argument)(const struct swguard_hit *hit, unsigned int n, u64 *value);
	long (*retval)(const struct swguard_hit *hit);
	u64 (*duration)(const struct swguard_hit *hit);
};

#endif /* _SWGUARD_CORE_KIND_H */
