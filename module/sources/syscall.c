// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "syscall": syscall:CALL, the entry of a system call. A probe on one call hooks that
 * call's wrapper. A probe on "*", or on a call whose wrapper cannot be hooked, uses the tracepoint
 * sys_enter.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "compat/registers.h"
#include "sources/kinds.h"
#include "sources/syscall_table.h"
#include "sources/syscall_wrapper.h"

/**
 * struct swguard_syscall - the hook of a syscall: probe
 * @hook: the hook
 * @has_wrapper: the hook has a swguard_wrapper_get() to put
 * @linked: the probe is counting: at its wrapper if @has_wrapper, and else at the tracepoint
 */
struct swguard_syscall {
	struct swguard_hook hook;
	bool has_wrapper, linked;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_syscall, hook);

static struct swguard_syscall_table entries __read_mostly;

static void __hit_path swguard_syscall_hit(void *table, struct pt_regs *regs, long nr)
{
	swguard_syscall_table_hit(table, regs, nr, nr);
}

/* Record only the registers. What an argument points at may need a page fault, which can sleep. */
static void __hit_path swguard_syscall_fill(struct swguard_record *record,
					    const struct swguard_hit *hit)
{
	unsigned long *args = (unsigned long *)record->syscall.args;
	int i;

	/* syscall_get_arguments() writes six longs, which have to fit in the record's array. */
	BUILD_BUG_ON(sizeof(record->syscall.args) < 6 * sizeof(*args));
	record->syscall.nr = hit->value;
	syscall_get_arguments(current, swguard_hit_regs(hit), args);
	/*
	 * On a 32-bit kernel, widen the arguments in place. Going backwards overwrites
	 * none unread.
	 */
	for (i = SWGUARD_RECORD_ARGS - 1; !IS_ENABLED(CONFIG_64BIT) && i >= 0; i--)
		record->syscall.args[i] = args[i];
	swguard_syscall_mark_compat(record);
}

/* A named call is never one of another ABI, and so has its arguments in the same registers. */
static int swguard_syscall_argument_offset(const struct swguard_target *target, unsigned int n)
{
	return target->number == SWGUARD_ANY_CALL ? -EINVAL : swguard_native_call_offset(n);
}

/* Only ask for the wrapper here, so that swguard_syscall_start() can hook many at once. */
static int swguard_syscall_attach(struct swguard_probe *probe, struct module *only,
				  const char **cause)
{
	struct swguard_hook *hook = swguard_hook_alloc(probe, NULL, false);
	int err = -ENOENT;

	if (!hook)
		return -ENOMEM;
	swguard_hook_add(hook);
	if (SWGUARD_CAN_HOOK_WRAPPERS && probe->target.number != SWGUARD_ANY_CALL)
		err = swguard_wrapper_get(probe->target.number);
	container_of(hook, struct swguard_syscall, hook)->has_wrapper = !err;
	return err == -ENOENT ? 0 : err;
}

static int swguard_syscall_start(struct swguard_probe *probe, const char **cause)
{
	struct swguard_syscall *own =
		list_first_entry(&probe->hooks, struct swguard_syscall, hook.node);
	int err;

	if (SWGUARD_CAN_HOOK_WRAPPERS && own->has_wrapper) {
		err = swguard_wrapper_link(probe);
		own->linked = !err;
		if (!err || err == -ENOMEM)
			return err;
		/* ftrace has been switched off, or has shut itself down. */
		swguard_wrapper_put(probe->target.number);
		own->has_wrapper = false;
	}
	err = swguard_syscall_table_add(&entries, probe, "sys_enter", swguard_syscall_hit, cause);
	own->linked = !err;
	if (!err && SWGUARD_CAN_HOOK_WRAPPERS && probe->target.number != SWGUARD_ANY_CALL)
		pr_notice("probe %s slows every system call, as ftrace cannot hook its own\n",
			  probe->name);
	return err;
}

static void swguard_syscall_detach(struct list_head *hooks)
{
	bool on_wrapper = false, on_tracepoint = false;
	struct swguard_syscall *own;

	list_for_each_entry(own, hooks, hook.node) {
		struct swguard_probe *probe = own->hook.probe;

		if (SWGUARD_CAN_HOOK_WRAPPERS && own->has_wrapper) {
			if (own->linked)
				swguard_wrapper_unlink(probe);
			swguard_wrapper_put(probe->target.number);
			on_wrapper = true;
		} else if (own->linked) {
			swguard_syscall_table_remove(&entries, probe, swguard_syscall_hit);
			on_tracepoint = true;
		}
	}
	if (SWGUARD_CAN_HOOK_WRAPPERS && on_wrapper)
		swguard_wrapper_release_unused();
	if (on_tracepoint)
		tracepoint_synchronize_unregister();
}

const struct swguard_kind swguard_syscall_kind = {
	.name = "syscall",
	.record_kind = SWGUARD_KIND_SYSCALL,
	.lockdown = LOCKDOWN_TRACEFS,
	.hook_size = sizeof(struct swguard_syscall),
	.parse = swguard_syscall_name_parse,
	.attach = swguard_syscall_attach,
	.start = swguard_syscall_start,
	.detach = swguard_syscall_detach,
	.expand = swguard_syscall_name_expand,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, syscall),
	.fill = swguard_syscall_fill,
	.nr_args = SWGUARD_RECORD_ARGS,
	.why_no_more_args = SWGUARD_SYSCALL_ARGS_WHY,
	.argument_offset = swguard_syscall_argument_offset,
	.argument = swguard_syscall_argument,
};
