/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_TABLE_H
#define _SWGUARD_SOURCES_SYSCALL_TABLE_H

#include <linux/log2.h>

#include "arch/syscall.h"
#include "core/hook.h"
#include "emit/emit.h"
#include "sources/syscall_name.h"

#define SWGUARD_SYSCALL_ARGS_WHY	"no system call has more"

/* A power of two, so that a mask makes any number a safe index, even under speculation. */
#define SWGUARD_SYSCALL_SLOTS	roundup_pow_of_two(NR_syscalls)

/**
 * struct swguard_syscall_table - the probes on system-call entry, or those on exit
 * @shortcut: for each number, NULL if no probe wants the call, the probe if exactly one does, or
 *            &swguard_several_probes. With any probe on "*", every entry is the last.
 * @by_number: for each number, the probes on that call, through site_node
 * @any: the probes on "*"
 * @nr_probes: how many probes are on all those lists. The callback is registered while it is not 0.
 * @tracepoint: sys_enter or sys_exit
 *
 * The table changes under swguard_registry_mutex, and hits read it without a lock.
 */
struct swguard_syscall_table {
	struct swguard_probe __rcu *shortcut[SWGUARD_SYSCALL_SLOTS];
	struct hlist_head by_number[SWGUARD_SYSCALL_SLOTS], any;
	unsigned int nr_probes;
	struct tracepoint *tracepoint;
};

/* The sentinel in a shortcut. It is never hit. Its target.number is LONG_MIN, which no int is. */
extern struct swguard_probe swguard_several_probes;

int swguard_syscall_table_add(struct swguard_syscall_table *table, struct swguard_probe *probe,
			      const char *tracepoint, void *callback, const char **cause);
void swguard_syscall_table_remove(struct swguard_syscall_table *table, struct swguard_probe *probe,
				  void *callback);
void swguard_syscall_table_hit_each(struct swguard_syscall_table *table, struct pt_regs *regs,
				    long value, unsigned long nr);

/*
 * Whether the shortcut that @nr led to is the one probe for this call. User space chooses @nr
 * freely, so it may be out of range, and only share the slot. Where the kernel passes @nr as an
 * int, comparing the numbers rules out the sentinel too, and saves a second comparison.
 */
static __always_inline bool swguard_syscall_shortcut_fits(const struct swguard_probe *shortcut,
							  unsigned long nr)
{
	if (!SWGUARD_SYSCALL_NR_IS_NARROW && shortcut == &swguard_several_probes)
		return false;
	return shortcut->target.number == nr && !swguard_in_foreign_syscall();
}

/* Emit a hit of each probe on the call @nr. @value becomes the value of each struct swguard_hit. */
static __always_inline void swguard_syscall_table_hit(struct swguard_syscall_table *table,
						      struct pt_regs *regs, long value,
						      unsigned long nr)
{
	struct swguard_probe *probe;

	probe = rcu_dereference_raw(table->shortcut[nr % SWGUARD_SYSCALL_SLOTS]);
	if (!probe)
		return;
	if (unlikely(!swguard_syscall_shortcut_fits(probe, nr))) {
		swguard_syscall_table_hit_each(table, regs, value, nr);
		return;
	}
	preempt_disable_notrace();
	swguard_emit_hit(probe, __swguard_level(), regs, value, instruction_pointer(regs), 0);
	preempt_enable_notrace();
}

static __always_inline void swguard_syscall_mark_compat(struct swguard_record *record)
{
	if (in_compat_syscall())
		record->flags |= SWGUARD_RECORD_COMPAT;
}

#endif /* _SWGUARD_SOURCES_SYSCALL_TABLE_H */
