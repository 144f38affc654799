// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "reentry": reentry:[MODULE:]GLOB. Every call of a function that matches goes on the
 * task's stack of open calls, and is a hit if that stack has the same function already.
 */

#include "arch/registers.h"
#include "core/earlier_calls.h"
#include "core/reentry_log.h"
#include "emit/emit.h"
#include "sources/kinds.h"
#include "sources/kprobe_hit.h"
#include "sources/livepatch.h"
#include "sources/stack_site.h"
#include "sources/syntax.h"

/*
 * The log has the hits that were admitted. No other hit of the probe can come in between on this
 * CPU, as kprobes runs no handler inside another, so the probe's counter tells which those are.
 */
static noinline void __hit_path swguard_reentry_hit(struct swguard_kprobe_site *site,
						    struct pt_regs *regs,
						    const struct swguard_open_call *call,
						    const struct swguard_open_call *before)
{
	const unsigned long facts[] = {
		[SWGUARD_FACT_DEPTH] = call->depth, [SWGUARD_FACT_OUTER] = before->level
	};
	unsigned long ip = (unsigned long)site->kprobe.addr;
	struct swguard_probe *probe = site->hook.probe;
	local64_t *admitted = &raw_cpu_ptr(probe->cpu)->count[SWGUARD_ADMITTED + call->level];
	struct swguard_reentry_row *row =
		&site->log->rows[before->level * SWGUARD_NR_LEVELS + call->level];
	s64 old = local64_read(admitted);

	swguard_emit_hit(probe, call->level, regs, (long)facts, ip, 0);
	if (local64_read(admitted) != old && swguard_reentry_row_count(row, call->depth))
		swguard_reentry_row_save_stack(row, ip, swguard_caller_at_entry(regs));
}

/* A re-entry into a call from before the probe is missed, as that call's level is not known. */
static noinline void __hit_path swguard_reentry_look_back(struct swguard_kprobe_site *site,
							  struct pt_regs *regs,
							  struct swguard_open_call *call,
							  struct swguard_task_row *row)
{
	if (!swguard_earlier_calls_have(row, SWGUARD_PART_REENTRY, call->key,
					(unsigned long)site->kprobe.addr,
					swguard_caller_at_entry(regs)))
		return;
	call->depth++;
	swguard_probe_count(site->hook.probe, SWGUARD_MISSED);
}

static int __hit_path swguard_reentry_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct swguard_instance *instance = swguard_call_claim(ri);
	struct swguard_kprobe_site *site = swguard_return_site_of(instance);
	struct swguard_open_call *call = swguard_open_call_of(instance);
	const struct swguard_open_call *before;
	struct swguard_task_row *row;

	row = swguard_stack_site_enter(instance, SWGUARD_PART_REENTRY, regs);
	if (unlikely(!row))
		return 0;
	before = swguard_open_call_find(call->outer, &site->followed);
	call->depth = before ? before->depth + 1 : 1;
	if (unlikely(before))
		swguard_reentry_hit(site, regs, call, before);
	else if (unlikely(!(READ_ONCE(row->stacks[SWGUARD_PART_REENTRY].complete) &
			    site->followed.bit)))
		swguard_reentry_look_back(site, regs, call, row);
	return 0;
}

static int __hit_path swguard_reentry_leave(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	swguard_stack_site_leave(ri, SWGUARD_PART_REENTRY);
	return 0;
}

static int swguard_reentry_register(struct swguard_kprobe_site *site)
{
	static struct swguard_symbol function;	/* under swguard_registry_mutex */
	struct swguard_hook *hook = &site->hook;
	int err;

	if (!swguard_symbol_at((unsigned long)site->kprobe.addr, &function))
		return -EINVAL;
	site->log = swguard_reentry_log_get(&hook->probe->reentries,
					    hook->mod ? module_name(hook->mod) : "", function.name,
					    swguard_livepatch_may_repeat(hook));
	if (!site->log)
		return -ENOMEM;
	site->followed.key = site->log->key;
	site->followed.bit = BIT(site->log->key % BITS_PER_LONG);
	err = swguard_stack_site_register(site, SWGUARD_PART_REENTRY, swguard_reentry_enter,
					  swguard_reentry_leave);
	if (err)
		swguard_reentry_log_put(site->log);
	return err;
}

static int swguard_reentry_attach(struct swguard_probe *probe, struct module *only,
				  const char **cause)
{
	return swguard_return_site_attach(probe, only, swguard_reentry_register, cause);
}

static int swguard_reentry_start(struct swguard_probe *probe, const char **cause)
{
	return swguard_stack_site_start(probe, SWGUARD_PART_REENTRY, cause);
}

static void swguard_reentry_detach(struct list_head *hooks)
{
	struct swguard_kprobe_site *site;

	swguard_stack_sites_detach(hooks, SWGUARD_PART_REENTRY);
	list_for_each_entry(site, hooks, hook.node)
		swguard_reentry_log_put(site->log);
}

const struct swguard_kind swguard_reentry_kind = {
	.name = "reentry",
	.record_kind = SWGUARD_KIND_REENTRY,
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.hooks_returns = true,
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_syntax_functions,
	.attach = swguard_reentry_attach,
	.start = swguard_reentry_start,
	.detach = swguard_reentry_detach,
	.missed = swguard_kprobe_site_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = swguard_kprobe_hit_fill,
	.each_callee = swguard_return_site_each_callee,
	.callee = swguard_hit_ip,
	.nr_args = SWGUARD_FUNCTION_ARGS,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.has_registers = true,
	.argument_offset = swguard_argument_offset,
	.argument_base = SWGUARD_BASE_ARG,
	.argument = swguard_kprobe_hit_argument,
	.function = swguard_hit_ip,
	.caller = swguard_kprobe_hit_caller,
	.stack = swguard_kprobe_hit_stack,
	.call_frame = swguard_kprobe_hit_call_frame,
};
