// SPDX-License-Identifier: GPL-2.0
/*
 * What the syscall and sysret kinds share. Each kind has one callback, which runs for every
 * system call, and finds the call's probes in a table.
 */

#include <linux/slab.h>

#include "core/cause.h"
#include "sources/syscall_table.h"
#include "sources/tracepoint.h"

struct swguard_probe swguard_several_probes = { .target.number = LONG_MIN };

static __always_inline void swguard_syscall_probes_hit(struct swguard_syscall_probes *probes,
						       struct pt_regs *regs, long value)
{
	if (unlikely(!hlist_empty(&probes->with_fields)))
		swguard_emit_each_with_fields(&probes->with_fields, regs, value,
					      instruction_pointer(regs), 0);
	if (!hlist_empty(&probes->plain))
		swguard_emit_each(&probes->plain, regs, value, instruction_pointer(regs), 0);
}

/* The slow way, for a call that has no shortcut, is out of range, or is of another ABI. */
void __hit_path swguard_syscall_table_hit_each(struct swguard_syscall_table *table,
					       struct pt_regs *regs, long value, unsigned long nr)
{
	if (nr < NR_syscalls && !swguard_in_foreign_syscall())
		swguard_syscall_probes_hit(&table->by_number[nr % SWGUARD_SYSCALL_SLOTS], regs,
					   value);
	swguard_syscall_probes_hit(&table->any, regs, value);
}

bool __hit_path swguard_syscall_argument(const struct swguard_hit *hit, unsigned int n, u64 *value)
{
	unsigned long args[SWGUARD_RECORD_ARGS] __uninitialized;

	syscall_get_arguments(current, swguard_hit_regs(hit), args);
	*value = args[n];
	return true;
}

static void swguard_syscall_table_update_slot(struct swguard_syscall_table *table, long slot)
{
	struct hlist_node *first = table->by_number[slot].plain.first;
	struct swguard_probe *shortcut = first ? swguard_probe_of_site_node(first) : NULL;

	if ((first && first->next) || !hlist_empty(&table->by_number[slot].with_fields) ||
	    !hlist_empty(&table->any.plain) || !hlist_empty(&table->any.with_fields))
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
	struct swguard_hook *hook = swguard_hook_alloc(probe, NULL, false);
	struct swguard_syscall_probes *probes;
	long nr = probe->target.number;
	int err;

	if (!hook)
		return -ENOMEM;
	if (!table->nr_probes) {
		table->tracepoint = swguard_tracepoint_find(tracepoint);
		err = table->tracepoint ?
		      tracepoint_probe_register(table->tracepoint, callback, table) : -ENOENT;
		if (err) {
			kfree(hook);
			return swguard_fail(cause, err, "system calls cannot be traced");
		}
	}
	table->nr_probes++;
	probes = nr == SWGUARD_ANY_CALL ? &table->any : &table->by_number[nr];
	hlist_add_head_rcu(&probe->site_node,
			   probe->fields ? &probes->with_fields : &probes->plain);
	swguard_syscall_table_update(table, nr);
	swguard_hook_add(hook);
	return 0;
}

void swguard_syscall_table_remove(struct swguard_syscall_table *table, struct list_head *hooks,
				  void *callback)
{
	struct swguard_hook *hook;

	list_for_each_entry(hook, hooks, node) {
		hlist_del_rcu(&hook->probe->site_node);
		swguard_syscall_table_update(table, hook->probe->target.number);
		table->nr_probes--;
	}
	if (!table->nr_probes)
		tracepoint_probe_unregister(table->tracepoint, callback, table);
	tracepoint_synchronize_unregister();
}
