/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_TABLE_H
#define _SWGUARD_SOURCES_SYSCALL_TABLE_H

#include <linux/log2.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "core/emit.h"
#include "sources/syscall_name.h"

/* A power of two, so that a mask makes any number a safe index, speculation included. */
#define SWGUARD_SYSCALL_SLOTS	roundup_pow_of_two(NR_syscalls)

/* The probes on system-call entry, or those on exit. Hooked only while there are any. */
struct swguard_syscall_table {
	/* NULL if no probe matches; the probe if just one does; else one with another number. */
	struct swguard_probe __rcu *shortcut[SWGUARD_SYSCALL_SLOTS];
	struct hlist_head by_number[SWGUARD_SYSCALL_SLOTS];
	struct hlist_head any;
	unsigned int nr_probes;
	struct tracepoint *tracepoint;
};

int swguard_syscall_table_add(struct swguard_syscall_table *table, struct swguard_probe *probe,
			      const char *tracepoint, void *callback, const char **cause);
void swguard_syscall_table_remove(struct swguard_syscall_table *table, struct list_head *hooks,
				  void *callback);
void swguard_syscall_table_hit_each(struct swguard_syscall_table *table, struct pt_regs *regs,
				    long value, unsigned long nr);

/* nr is whatever user space made up. value becomes the hit's. */
static __always_inline void swguard_syscall_table_hit(struct swguard_syscall_table *table,
						      struct pt_regs *regs, long value,
						      unsigned long nr)
{
	struct swguard_probe *probe;

	probe = rcu_dereference_raw(table->shortcut[nr % SWGUARD_SYSCALL_SLOTS]);
	if (!probe)
		return;
	if (likely(probe->target.number == nr && !swguard_in_foreign_syscall()))
		swguard_emit_hit(probe, regs, value, instruction_pointer(regs), 0);
	else
		swguard_syscall_table_hit_each(table, regs, value, nr);
}

static __always_inline void swguard_syscall_mark_compat(struct swguard_record *record)
{
	if (in_compat_syscall())
		record->flags |= SWGUARD_RECORD_COMPAT;
}

#endif /* _SWGUARD_SOURCES_SYSCALL_TABLE_H */
