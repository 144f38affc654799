// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "syscall": syscall:CALL, the entry of a system call. A probe on one call hooks that
 * call's wrapper. A probe on "*", or on a call whose wrapper cannot be hooked, uses the tracepoint
 * sys_enter.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "sources/call_site.h"
#include "sources/kinds.h"
#include "sources/syscall_table.h"
#include "sources/syscall_wrapper.h"

/* A probe counts at a call site, at the tracepoint, or if hook.uses_kprobe at a kprobe. */
struct swguard_syscall {
	struct swguard_hook hook;
	const struct swguard_wrapper *wrapper;	/* or NULL */
	struct swguard_call_site site;		/* added if site.ip is not 0 */
	bool on_tracepoint;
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
	/* On a 32-bit kernel, widen the arguments in place, from the last to the first. */
	for (i = SWGUARD_RECORD_ARGS - 1; !IS_ENABLED(CONFIG_64BIT) && i >= 0; i--)
		record->syscall.args[i] = args[i];
	swguard_syscall_mark_compat(record);
}

static int swguard_syscall_attach(struct swguard_probe *probe, struct module *only,
				  const char **cause)
{
	struct swguard_syscall *own = swguard_hook_alloc(sizeof(*own), probe, NULL, false);

	if (!own)
		return -ENOMEM;
	swguard_hook_add(&own->hook);
	if (!SWGUARD_CAN_HOOK_WRAPPERS || probe->target.number == SWGUARD_ANY_CALL)
		return 0;
	own->wrapper = swguard_wrapper_find(probe->target.number);
	if (!own->wrapper)
		return -ENOMEM;
	own->site = (struct swguard_call_site){ own->wrapper->ip, probe, own->wrapper->type };
	if (own->site.ip)
		swguard_call_site_add(&own->site);
	return 0;
}

static void swguard_syscall_drop(struct swguard_hook *hook)
{
	struct swguard_syscall *own = container_of(hook, struct swguard_syscall, hook);

	if (SWGUARD_CAN_HOOK_WRAPPERS && own->site.ip)
		swguard_call_site_remove(&own->site);
}

static int swguard_syscall_start_at_wrapper(struct swguard_syscall *own, const char **cause)
{
	int err;

	if (own->site.ip)
		return own->site.hooked ? 0 : swguard_call_sites_commit(cause);
	if (!own->wrapper->unimplemented || !own->wrapper->start)
		return -ENOENT;
	err = swguard_wrapper_kprobe_add(own->hook.probe, own->wrapper, cause);
	own->hook.uses_kprobe = !err;
	return err;
}

static int swguard_syscall_start(struct swguard_probe *probe, const char **cause)
{
	struct swguard_syscall *own =
		list_first_entry(&probe->hooks, struct swguard_syscall, hook.node);
	int err;

	if (SWGUARD_CAN_HOOK_WRAPPERS && own->wrapper) {
		err = swguard_syscall_start_at_wrapper(own, cause);
		if (!err || err == -ENOMEM)
			return err;
		/* The wrapper is not traceable, or ftrace is switched off. */
		swguard_syscall_drop(&own->hook);
		own->site.ip = 0;
	}
	err = swguard_syscall_table_add(&entries, probe, "sys_enter", swguard_syscall_hit, cause);
	own->on_tracepoint = !err;
	if (!err && own->wrapper)
		pr_notice("probe %s slows every system call, as ftrace cannot hook its own\n",
			  probe->name);
	return err;
}

static void swguard_syscall_detach(struct list_head *hooks)
{
	bool on_kprobe = false, on_tracepoint = false;
	struct swguard_syscall *own;

	list_for_each_entry(own, hooks, hook.node) {
		if (own->hook.uses_kprobe)
			hlist_del_rcu(&own->hook.probe->site_node);
		if (own->on_tracepoint)
			swguard_syscall_table_remove(&entries, own->hook.probe,
						     swguard_syscall_hit);
		on_kprobe |= own->hook.uses_kprobe;
		on_tracepoint |= own->on_tracepoint;
	}
	if (SWGUARD_CAN_HOOK_WRAPPERS && on_kprobe)
		swguard_wrapper_kprobe_flush();
	if (on_tracepoint)
		tracepoint_synchronize_unregister();
}

const struct swguard_kind swguard_syscall_kind = {
	.name = "syscall",
	.record_kind = SWGUARD_KIND_SYSCALL,
	.lockdown = LOCKDOWN_TRACEFS,
	.parse = swguard_syscall_name_parse,
	.attach = swguard_syscall_attach,
	.start = swguard_syscall_start,
	.drop = swguard_syscall_drop,
	.detach = swguard_syscall_detach,
	.expand = swguard_syscall_name_expand,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, syscall),
	.fill = swguard_syscall_fill,
	.declarer = SWGUARD_BY_CALL,
	.each_callee = swguard_syscall_name_each_callee,
	.callee = swguard_syscall_name_callee,
	.nr_args = SWGUARD_RECORD_ARGS,
	.why_no_more_args = SWGUARD_SYSCALL_ARGS_WHY,
	.argument_offset = swguard_native_call_offset,
	.argument_base = SWGUARD_BASE_CALL_ARG,
	.caller = swguard_hit_ip,
};
