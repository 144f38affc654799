// SPDX-License-Identifier: GPL-2.0
/*
 * The kind of a scope, which is the hidden probe behind "within [MODULE:]GLOB". It has no hits. It
 * only keeps the calls of its functions on a stack of open calls, for emit/scope.c to find.
 */

#include "arch/stack.h"
#include "sources/kinds.h"
#include "sources/stack_site.h"
#include "sources/syntax.h"

static int __hit_path swguard_within_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct swguard_instance *instance = swguard_call_claim(ri);
	struct swguard_open_call *call = swguard_open_call_of(instance);
	struct swguard_task_row *row;

	call->function = swguard_return_site_of(instance)->followed.start;
	call->frame = swguard_entry_key(regs);
	row = swguard_stack_site_enter(instance, SWGUARD_PART_WITHIN, regs);
	if (likely(row))
		swguard_open_calls_note_outside(row, call->level);
	return 0;
}

static int __hit_path swguard_within_leave(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct swguard_open_call *call = swguard_open_call_of(swguard_instance_of(ri));
	struct swguard_task_row *row = swguard_stack_site_leave(ri, SWGUARD_PART_WITHIN);

	if (likely(row))
		swguard_open_calls_note_outside(row, call->level);
	return 0;
}

static int swguard_within_register(struct swguard_kprobe_site *site)
{
	site->followed.key = site->hook.probe->id;
	site->followed.bit = swguard_scope_bit(site->hook.probe);
	return swguard_stack_site_register(site, SWGUARD_PART_WITHIN, swguard_within_enter,
					   swguard_within_leave);
}

static int swguard_within_attach(struct swguard_probe *probe, struct module *only,
				 const char **cause)
{
	return swguard_return_site_attach(probe, only, swguard_within_register, cause);
}

static int swguard_within_start(struct swguard_probe *probe, const char **cause)
{
	return swguard_stack_site_start(probe, SWGUARD_PART_WITHIN, cause);
}

static void swguard_within_detach(struct list_head *hooks)
{
	swguard_stack_sites_detach(hooks, SWGUARD_PART_WITHIN);
}

const struct swguard_kind swguard_within_kind = {
	.name = "within",
	.record_kind = SWGUARD_KIND_REENTRY,	/* it makes no record, but is not "created" */
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.hooks_returns = true,
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_syntax_functions,
	.attach = swguard_within_attach,
	.start = swguard_within_start,
	.detach = swguard_within_detach,
	.missed = swguard_kprobe_site_missed,
};
