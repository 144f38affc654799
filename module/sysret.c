// SPDX-License-Identifier: GPL-2.0
/* sysret:CALL */

#include "kind.h"
#include "syscall_table.h"

static struct swguard_syscall_table exits __read_mostly;

static void __hit_path swguard_sysret_hit(void *table, struct pt_regs *regs, long ret)
{
	swguard_syscall_table_hit(table, regs, ret, syscall_get_nr(current, regs));
}

static void __hit_path swguard_sysret_fill(struct swguard_record *record,
					   const struct swguard_hit *hit)
{
	record->sysret.nr = syscall_get_nr(current, (struct pt_regs *)hit->context);
	record->sysret.ret = hit->value;
	swguard_syscall_mark_compat(record);
}

static int swguard_sysret_attach(struct swguard_probe *probe, const char **cause)
{
	return swguard_syscall_table_add(&exits, probe, "sys_exit", swguard_sysret_hit, cause);
}

static void swguard_sysret_detach(struct list_head *probes)
{
	swguard_syscall_table_remove(&exits, probes, swguard_sysret_hit);
}

const struct swguard_kind swguard_sysret_kind = {
	.name = "sysret",
	.record_kind = SWGUARD_KIND_SYSRET,
	.lockdown = LOCKDOWN_TRACEFS,
	.probe_size = sizeof(struct swguard_probe),
	.parse = swguard_syscall_table_parse,
	.attach = swguard_sysret_attach,
	.detach = swguard_sysret_detach,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, sysret),
	.fill = swguard_sysret_fill,
};
