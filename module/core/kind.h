/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the rest of the module and each kind of probe in sources/. */
#ifndef _SWGUARD_CORE_KIND_H
#define _SWGUARD_CORE_KIND_H

#include "compat/base.h"
#include "core/callee.h"
#include "core/hit.h"

struct module;
struct swguard_hook;
struct swguard_target;

/* Adds the probe that one line describes, such as "syscall:openat". Returns 0 or an errno. */
typedef int (*swguard_add_line_fn)(const char *line, void *data);

/* What declares the arguments of a kind's hits. */
enum swguard_declarer { SWGUARD_BY_FUNCTION, SWGUARD_BY_TRACEPOINT, SWGUARD_BY_CALL };

/**
 * struct swguard_kind - a kind of probe, such as kprobe or syscall
 * @name: the KIND of a line "[NAME=]KIND:TARGET"
 * @record_kind: the SWGUARD_KIND_* value that its records carry
 * @lockdown: the reason for which kernel lockdown denies this kind, or LOCKDOWN_NONE
 * @names_functions: targets are names of functions. Several functions can share a name,
 *                   and the compiler can have made clones of each.
 * @hooks_returns: its hooks are at the entries of functions, and replace the return address
 * @detach_early: hooks in a module that is going must be detached before the kernel's own
 *                module notifiers run. Other kinds are detached after those.
 * @detach_max: the most hooks that one call of @detach takes, or 0 for any number
 * @parse: fill in the target from the text. The text may be cut up, and the target's
 *         strings may point into it. Must not look the target up or change any state.
 * @attach: register the probe with the kernel, and add a hook for each registration. If
 *          only is not NULL, attach in that module alone. Returns -ENOENT if the target is
 *          not there. After an error, the caller drops any hooks that were added.
 * @start: optional. Called for each new probe once @attach has been called for all the probes of
 *         its transaction, and after @attach in a module that is coming. After an error, and if it
 *         is never called, the caller drops the hooks.
 * @drop: optional. Called for a hook as it is dropped, to remove its call site. Must not wait.
 * @detach: unregister a list of dropped hooks, and return when none of their handlers is running.
 *          Their call sites have been flushed. The caller frees the hooks.
 * @expand: call add_line() for each match of a SWGUARD_TO_EXPAND target, and stop at its
 *          first error. Needed if @parse can give that form.
 * @rematch: match a SWGUARD_BY_FTRACE_GLOB target again, after a module is loaded or unloaded.
 *           Needed if @parse can give that form.
 * @missed: optional. Returns how many hits the kernel dropped before the hook's handler.
 * @never_hit: optional. Returns why an attached probe can never be hit, or NULL.
 * @context_is_regs: the context of a hit is a struct pt_regs, which samples can use
 * @payload_size: how many bytes of a record's payload @fill writes
 * @fill: optional. Write the payload of a record whose header is complete. Runs in a hit,
 *        at any level, so it must be __hit_path and must not fault or take a lock.
 * @declarer: what declares the arguments
 * @each_callee: call visit() for each function, tracepoint or system call that the target means
 *               now. only is as for @attach.
 * @callee: tells from a hit which of those it is of. Needed if there can be several.
 * @nr_args: how many words of arguments a field can fetch. See arch/abi.h.
 * @nr_declared_args: optional. A higher limit, for words that are known to have been passed.
 * @why_no_more_args: the reason that a user is given for those limits
 * @has_registers: the context of a hit has the kernel's registers, so a field can fetch %REG
 * @argument_offset: optional. If argument n, from 0, is the long at one offset from the context of
 *                   every hit, returns that offset, and else a negative number.
 * @argument_base: where any other argument is
 * @argument: returns argument n, if @argument_base is SWGUARD_BASE_ARG
 * @retval_base: where $retval is, or SWGUARD_BASE_NONE
 * @duration: optional. Sets $duration, or returns false if the call has not been timed.
 * @function: optional. Returns $func.
 * @caller: optional. Returns $caller.
 * @stack: optional. Returns $stack.
 * @call_frame: optional. If the hit is a call's entry or return, returns swguard_entry_key() of
 *              that call, and else 0.
 *
 * The operations that take a hit run as @fill does. Those from @attach to @never_hit, and
 * @each_callee, run under swguard_registry_mutex, and may sleep. One that takes a cause sets it
 * when it fails: see core/cause.h. The kind "created" has no operations, because its probes have no
 * hooks.
 */
struct swguard_kind {
	const char *name;
	u8 record_kind;
	enum lockdown_reason lockdown;
	bool names_functions;
	bool hooks_returns;
	bool detach_early;
	unsigned int detach_max;

	int (*parse)(struct swguard_target *target, char *text, const char **cause);
	int (*attach)(struct swguard_probe *probe, struct module *only, const char **cause);
	int (*start)(struct swguard_probe *probe, const char **cause);
	void (*drop)(struct swguard_hook *hook);
	void (*detach)(struct list_head *hooks);
	int (*expand)(const struct swguard_kind *kind, const struct swguard_target *target,
		      swguard_add_line_fn add_line, void *data);
	int (*rematch)(struct swguard_hook *hook);
	u64 (*missed)(struct swguard_hook *hook);
	const char *(*never_hit)(const struct swguard_probe *probe);

	bool context_is_regs;
	u16 payload_size;
	void (*fill)(struct swguard_record *record, const struct swguard_hit *hit);

	enum swguard_declarer declarer;
	int (*each_callee)(const struct swguard_target *target, struct module *only,
			   swguard_callee_visitor visit, void *data);
	unsigned long (*callee)(const struct swguard_hit *hit);
	unsigned int nr_args, nr_declared_args;
	const char *why_no_more_args;
	bool has_registers;
	int (*argument_offset)(unsigned int n);
	enum swguard_base argument_base;
	unsigned long (*argument)(const struct swguard_hit *hit, unsigned int n);
	enum swguard_base retval_base;
	bool (*duration)(const struct swguard_hit *hit, u64 *duration);
	unsigned long (*function)(const struct swguard_hit *hit);
	unsigned long (*caller)(const struct swguard_hit *hit);
	unsigned long (*stack)(const struct swguard_hit *hit);
	unsigned long (*call_frame)(const struct swguard_hit *hit);
};

#endif /* _SWGUARD_CORE_KIND_H */
