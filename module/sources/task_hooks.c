// SPDX-License-Identifier: GPL-2.0
/*
 * Making the task table, and clearing the rows of tasks that have ended with calls open. A new task
 * would otherwise inherit the calls of an old one whose task_struct had the same address.
 */

#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "core/hit.h"
#include "sources/task_hooks.h"
#include "sources/tracepoint_search.h"

/* A small guest can be told to allow more threads than it does by default. */
#define ROWS_MIN	SZ_8K

/* Under swguard_registry_mutex. */
static struct swguard_task_table *table;
static unsigned int users[SWGUARD_NR_PARTS], parts_in_use;
static int hotplug_state;

static __always_inline void swguard_task_hooks_clear_part(struct swguard_task_row *row,
							  enum swguard_task_part part)
{
	if (part == SWGUARD_PART_SYSCALL)
		row->syscall_ns = 0;
	else
		row->stacks[part] = (typeof(*row->stacks)){ };
	if (part == SWGUARD_PART_WITHIN)
		__builtin_memset(row->outside, 0, sizeof(row->outside));
}

static __always_inline void swguard_task_hooks_clear(struct swguard_task_row *row)
{
	int part;

	for (part = 0; part < SWGUARD_NR_PARTS; part++)
		swguard_task_hooks_clear_part(row, part);
}

/* The callback of sched_process_free. The task has run for the last time. */
static void __hit_path swguard_task_hooks_free(void *data, struct task_struct *task)
{
	struct swguard_task_row *row;

	while ((row = swguard_task_search(data, task))) {
		swguard_task_hooks_clear(row);
		/* Pairs with the cmpxchg() in swguard_task_claim(). */
		smp_store_release(&row->task, NULL);
	}
}

/* An idle task is never freed, but it starts afresh when its CPU comes online again. */
static int swguard_task_hooks_prepare_cpu(unsigned int cpu)
{
	struct swguard_task_row *row;

	for (row = table->rows; row < swguard_task_table_end(table); row++)
		if (READ_ONCE(row->idle_cpu) == cpu)
			swguard_task_hooks_clear(row);
	return 0;
}

/* By default the kernel lets threads' stacks take an eighth of RAM. Allow twice as many rows. */
static unsigned long swguard_task_hooks_nr_rows(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return roundup_pow_of_two(clamp_t(unsigned long,
					  memory.totalram / (4 * THREAD_SIZE / PAGE_SIZE),
					  ROWS_MIN, BIT(SWGUARD_TASK_BITS_MAX)));
}

static int swguard_task_hooks_init(void)
{
	unsigned long nr_rows = swguard_task_hooks_nr_rows();
	struct swguard_task_row *row;
	int err;

	/* This is just over a power of two, which kmalloc() would double. */
	table = vzalloc(struct_size(table, rows, nr_rows + SWGUARD_TASK_REACH_MAX));
	if (!table)
		return -ENOMEM;
	table->mask = nr_rows - 1;
	for (row = table->rows; row < swguard_task_table_end(table); row++)
		row->idle_cpu = -1;
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "swguard:prepare",
						  swguard_task_hooks_prepare_cpu, NULL);
	err = hotplug_state < 0 ? hotplug_state :
	      swguard_tracepoint_register("sched_process_free", swguard_task_hooks_free, table);
	if (err && hotplug_state >= 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	if (err)
		vfree(table);
	return err;
}

static void swguard_task_hooks_uninit(void)
{
	swguard_tracepoint_unregister("sched_process_free", swguard_task_hooks_free, table);
	cpuhp_remove_state_nocalls(hotplug_state);
	vfree(table);
}

int swguard_task_part_get(enum swguard_task_part part)
{
	int err = parts_in_use ? 0 : swguard_task_hooks_init();

	if (err || users[part]++)
		return err;
	parts_in_use++;
	rcu_assign_pointer(swguard_task_tables[part], table);
	return 0;
}

void swguard_task_part_put(enum swguard_task_part part)
{
	struct swguard_task_row *row;

	if (--users[part])
		return;
	RCU_INIT_POINTER(swguard_task_tables[part], NULL);
	synchronize_rcu();
	for (row = table->rows; row < swguard_task_table_end(table); row++)
		swguard_task_hooks_clear_part(row, part);
	if (!--parts_in_use)
		swguard_task_hooks_uninit();
}
