// SPDX-License-Identifier: GPL-2.0
/* The kind "sysret": sysret:CALL, the return of a system call, from the tracepoint sys_exit. */

#include "core/cause.h"
#include "sources/kinds.h"
#include "sources/syscall_clock.h"

/* The probes that fetch $duration have a table of their own, so that others pay nothing for it. */
static struct swguard_syscall_table exits __read_mostly, timed_exits __read_mostly;

static void __hit_path swguard_sysret_hit(void *table, struct pt_regs *regs, long ret)
{
	swguard_syscall_table_hit(table, regs, ret, syscall_get_nr(current, regs));
}

static void __hit_path swguard_sysret_hit_timed(void *table, struct pt_regs *regs, long ret)
{
	swguard_sysret_hit(table, regs, ret);
	swguard_syscall_clock_reset();
}

static void __hit_path swguard_sysret_fill(struct swguard_record *record,
					   const struct swguard_hit *hit)
{
	record->sysret.nr = syscall_get_nr(current, swguard_hit_regs(hit));
	record->sysret.ret = hit->value;
	swguard_syscall_mark_compat(record);
}

/* The exit is hooked first, so that no entry is timed whose time would not be reset. */
static int swguard_sysret_add_timed(struct swguard_probe *probe, const char **cause)
{
	int err = swguard_syscall_table_add(&timed_exits, probe, "sys_exit",
					    swguard_sysret_hit_timed, cause);

	if (err)
		return err;
	err = swguard_syscall_clock_get(&timed_exits);
	if (!err)
		return 0;
	swguard_syscall_table_remove(&timed_exits, probe, swguard_sysret_hit_timed);
	tracepoint_synchronize_unregister();
	return swguard_fail(cause, err, "system calls cannot be timed");
}

static int swguard_sysret_attach(struct swguard_probe *probe, struct module *only,
				 const char **cause)
{
	struct swguard_hook *hook = swguard_hook_alloc(sizeof(*hook), probe, NULL, false);
	int err;

	if (!hook)
		return -ENOMEM;
	err = probe->target.needs.timed ? swguard_sysret_add_timed(probe, cause) :
	      swguard_syscall_table_add(&exits, probe, "sys_exit", swguard_sysret_hit, cause);
	if (err)
		kfree(hook);
	else
		swguard_hook_add(hook);
	return err;
}

static void swguard_sysret_detach(struct list_head *hooks)
{
	struct swguard_hook *hook;

	list_for_each_entry(hook, hooks, node) {
		if (!hook->probe->target.needs.timed) {
			swguard_syscall_table_remove(&exits, hook->probe, swguard_sysret_hit);
			continue;
		}
		swguard_syscall_table_remove(&timed_exits, hook->probe, swguard_sysret_hit_timed);
		swguard_syscall_clock_put(&timed_exits);
	}
	tracepoint_synchronize_unregister();
}

static const char *swguard_sysret_never_hit(const struct swguard_probe *probe)
{
	long nr = probe->target.number;

	if (nr == __NR_exit || nr == __NR_exit_group)
		return "this call does not return";
	if (swguard_syscall_is_sigreturn(nr))
		return "this call replaces the registers, and returns as no call at all";
	return NULL;
}

const struct swguard_kind swguard_sysret_kind = {
	.name = "sysret",
	.record_kind = SWGUARD_KIND_SYSRET,
	.lockdown = LOCKDOWN_TRACEFS,
	.parse = swguard_syscall_name_parse,
	.attach = swguard_sysret_attach,
	.detach = swguard_sysret_detach,
	.expand = swguard_syscall_name_expand,
	.never_hit = swguard_sysret_never_hit,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, sysret),
	.fill = swguard_sysret_fill,
	.declarer = SWGUARD_BY_CALL,
	.each_callee = swguard_syscall_name_each_callee,
	.callee = swguard_syscall_name_callee,
	.nr_args = SWGUARD_RECORD_ARGS,
	.why_no_more_args = SWGUARD_SYSCALL_ARGS_WHY,
	.argument_base = SWGUARD_BASE_OLD_CALL_ARG,
	.retval_base = SWGUARD_BASE_VALUE,
	.duration = swguard_syscall_clock_read,
	.caller = swguard_hit_ip,
};
