// SPDX-License-Identifier: GPL-2.0
/* syscall:CALL */

#include "control/kind_list.h"
#include "sources/syscall_table.h"

static struct swguard_syscall_table entries __read_mostly;

static void __hit_path swguard_syscall_hit(void *table, struct pt_regs *regs, long nr)
{
	swguard_syscall_table_hit(table, regs, nr, nr);
}

/* Only the registers: what an argument points at may not be mapped, and we cannot sleep. */
static void __hit_path swguard_syscall_fill(struct swguard_record *record,
					    const struct swguard_hit *hit)
{
	unsigned long *args = (unsigned long *)record->syscall.args;
	int i;

	record->syscall.nr = hit->value;
	syscall_get_arguments(current, (struct pt_regs *)hit->context, args);
	/* Where a long is narrower, widen them in place, from the last down. */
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
};
