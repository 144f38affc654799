// SPDX-License-Identifier: GPL-2.0
/*
 * What the syscall and sysret kinds share. Each kind has one callback on a tracepoint, which runs
 * for every system call, and finds the call's probes in a table.
 */

#include "core/cause.h"
#include "sources/probe_list.h"
#include "sources/syscall_table.h"
#include "sources/tracepoint_search.h"

struct swguard_probe swguard_several_probes = { .target.number = LONG_MIN };

/* The slow path, for a call that has no shortcut, is out of range, or is of another ABI. */
void __hit_path swguard_syscall_table_hit_each(struct swguard_syscall_table *table,
					       struct pt_regs *regs, long value, unsigned long nr)
{
	struct hlist_head *named = &table->by_number[nr % SWGUARD_SYSCALL_SLOTS];

	if (!hlist_empty(named) && nr < NR_syscalls && !swguard_in_foreign_syscall())
		swguard_probe_list_hit(named, regs, value, instruction_pointer(regs), 0);
	swguard_probe_list_hit(&table->any, regs, value, instruction_pointer(regs), 0);
}

static void swguard_syscall_table_update_slot(struct swguard_syscall_table *table, long slot)
{
	struct hlist_node *first = table->by_number[slot].first;
	struct swguard_probe *shortcut = first ? swguard_probe_of_site_node(first) : NULL;

	if ((first && first->next) || !hlist_empty(&table->any))
		shortcut = &swguard_several_probes;
	rcu_assign_pointer(table->shortcut[slot], shortcut);
}

static void swguard_syscall_table_update(struct swguard_syscall_table *table, long nr)
{
	if (nr != SWGUARD_ANY_CALL)
		swguard_syscall_table_update_slot(table, nr);
	else
		for (nr = 0; nr < SWGUARD_SYSCALL_SLOTS; nr++)
			swguard_syscall_table_update_slot(table, nr);
}

int swguard_syscall_table_add(struct swguard_syscall_table *table, struct swguard_probe *probe,
			      const char *tracepoint, void *callback, const char **cause)
{
	long nr = probe->target.number;
	int err;

	if (!table->nr_probes) {
		table->tracepoint = swguard_tracepoint_find(tracepoint);
		err = table->tracepoint ?
		      tracepoint_probe_register(table->tracepoint, callback, table) : -ENOENT;
		if (err)
			return swguard_fail(cause, err, "system calls cannot be traced");
	}
	table->nr_probes++;
	hlist_add_head_rcu(&probe->site_node,
			   nr == SWGUARD_ANY_CALL ? &table->any : &table->by_number[nr]);
	swguard_syscall_table_update(table, nr);
	return 0;
}

/* Hits can still reach the probe until tracepoint_synchronize_unregister() has returned. */
void swguard_syscall_table_remove(struct swguard_syscall_table *table, struct swguard_probe *probe,
				  void *callback)
{
	hlist_del_rcu(&probe->site_node);
	swguard_syscall_table_update(table, probe->target.number);
	if (!--table->nr_probes)
		tracepoint_probe_unregister(table->tracepoint, callback, table);
}
