// SPDX-License-Identifier: GPL-2.0
/* The kind "syscall": syscall:CALL, the entry of a system call, from the tracepoint sys_enter. */

#include "sources/kinds.h"
#include "sources/syscall_table.h"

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

static int swguard_syscall_attach(struct swguard_probe *probe, struct module *only,
				  const char **cause)
{
	return swguard_syscall_table_add(&entries, probe, "sys_enter", swguard_syscall_hit, cause);
}

static void swguard_syscall_detach(struct list_head *hooks)
{
	swguard_syscall_table_remove(&entries, hooks, swguard_syscall_hit);
}

const struct swguard_kind swguard_syscall_kind = {
	.name = "syscall",
	.record_kind = SWGUARD_KIND_SYSCALL,
	.lockdown = LOCKDOWN_TRACEFS,
	.hook_size = sizeof(struct swguard_hook),
	.parse = swguard_syscall_name_parse,
	.attach = swguard_syscall_attach,
	.detach = swguard_syscall_detach,
	.expand = swguard_syscall_name_expand,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, syscall),
	.fill = swguard_syscall_fill,
	.nr_args = SWGUARD_RECORD_ARGS,
	.why_no_more_args = SWGUARD_SYSCALL_ARGS_WHY,
	.argument = swguard_syscall_argument,
};
