// SPDX-License-Identifier: GPL-2.0

#include <swguard/record.h>

#include "arch/stack.h"
#include "compat/kprobes.h"
#include "core/probe.h"
#include "sources/caller.h"
#include "sources/kprobe_hit.h"

unsigned long __hit_path swguard_kprobe_hit_stack(const struct swguard_hit *hit)
{
	return kernel_stack_pointer(swguard_hit_regs(hit));
}

void __hit_path swguard_kprobe_hit_fill(struct swguard_record *record,
					const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_regs_argument(swguard_hit_regs(hit), i);
}

unsigned long __hit_path swguard_kprobe_hit_argument(const struct swguard_hit *hit, unsigned int n)
{
	return swguard_regs_argument(swguard_hit_regs(hit), n);
}

unsigned long __hit_path swguard_kprobe_hit_caller(const struct swguard_hit *hit)
{
	return swguard_caller_at_entry(swguard_hit_regs(hit));
}

unsigned long __hit_path swguard_kprobe_hit_call_frame(const struct swguard_hit *hit)
{
	return hit->probe->target.number ? 0 : swguard_entry_key(swguard_hit_regs(hit));
}
