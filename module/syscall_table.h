/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SYSCALL_TABLE_H
#define _SWGUARD_SYSCALL_TABLE_H

#include <linux/nospec.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "emit.h"

/* The probes on system-call entry, or those on exit. Hooked only while there are any. */
struct swguard_syscall_table {
	struct hlist_head any;
	struct hlist_head by_number[NR_syscalls];
	unsigned int nr_probes;
	struct tracepoint *tracepoint;
};

int swguard_syscall_table_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_syscall_table_add(struct swguard_syscall_table *table, struct swguard_probe *probe,
			      const char *tracepoint, void *callback, const char **cause);
void swguard_syscall_table_remove(struct swguard_syscall_table *table, struct list_head *probes,
				  void *callback);
void swguard_syscall_table_hit_each(struct swguard_syscall_table *table, struct pt_regs *regs,
				    long value, unsigned long nr);

/* nr is whatever user space made up. value becomes the hit's. */
static __always_inline void swguard_syscall_table_hit(struct swguard_syscall_table *table,
						      struct pt_regs *regs, long value,
						      unsigned long nr)
{
	struct hlist_node *first;

	if (likely(!swguard_site_first(&table->any))) {
		if (unlikely(nr >= NR_syscalls))
			return;
		first = swguard_site_first(&table->by_number[array_index_nospec(nr, NR_syscalls)]);
		if (!first)
			return;
		if (swguard_site_is_last(first) && likely(!swguard_in_foreign_syscall())) {
			swguard_emit_hit(swguard_site_probe(first), regs, value,
					 instruction_pointer(regs), 0);
			return;
		}
	}
	swguard_syscall_table_hit_each(table, regs, value, nr);
}

static __always_inline void swguard_syscall_mark_compat(struct swguard_record *record)
{
	if (in_compat_syscall())
		record->flags |= SWGUARD_RECORD_COMPAT;
}

#endif /* _SWGUARD_SYSCALL_TABLE_H */
