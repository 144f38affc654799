// SPDX-License-Identifier: GPL-2.0
/* The kind "kretprobe": kretprobe:[MODULE:]GLOB, or kretprobe:ADDRESS. */

#include "arch/registers.h"
#include "arch/stack.h"
#include "core/cause.h"
#include "emit/emit.h"
#include "sources/caller.h"
#include "sources/kinds.h"
#include "sources/kprobe_hit.h"
#include "sources/return_site.h"
#include "sources/syntax.h"

/* What is saved at a function's entry, for the probe's fields. */
struct swguard_kretprobe_entry {
	u64 ns;			/* the time, if the fields have $duration */
	unsigned long args[];	/* as many arguments as the fields need */
};

static int __hit_path swguard_kretprobe_claim(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	swguard_call_claim(ri);
	return 0;
}

/*
 * This is no hit, and takes no slot. It cannot recurse, because kprobes runs no handler inside
 * another. The clock is safe in an NMI, and agrees between CPUs, for a task that migrates.
 */
static int __hit_path swguard_kretprobe_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct swguard_instance *call = swguard_call_claim(ri);
	const struct swguard_kprobe_site *site = swguard_return_site_of(call);
	struct swguard_kretprobe_entry *entry = (void *)call->saved;
	unsigned int i;

	for (i = 0; i < site->needs.nr_args; i++)
		entry->args[i] = swguard_regs_argument(regs, i);
	if (site->needs.timed)
		entry->ns = ktime_get_mono_fast_ns();
	return 0;
}

/* If the function-graph tracer hooked the call before we did, the call returns to that tracer. */
static __always_inline unsigned long swguard_kretprobe_ip(struct kretprobe_instance *ri,
							  struct pt_regs *regs)
{
	unsigned long ip = swguard_kretprobe_caller(ri, regs);

	if (IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER) && unlikely(ip == swguard_graph_trampoline))
		return swguard_caller_behind_hooks(ip, swguard_return_key(regs));
	return ip;
}

static int __hit_path swguard_kretprobe_hit(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct swguard_instance *call = swguard_instance_of(ri);
	struct swguard_kretprobe_entry *entry = (void *)call->saved;

	if (swguard_call_close(ri))
		swguard_emit_hit(call->user->probe, __swguard_level(), regs, (long)entry->args,
				 swguard_kretprobe_ip(ri, regs), 0);
	return 0;
}

static __always_inline struct swguard_kretprobe_entry *
swguard_kretprobe_entry_of(const struct swguard_hit *hit)
{
	return (void *)hit->value - offsetof(struct swguard_kretprobe_entry, args);
}

static bool __hit_path swguard_kretprobe_duration(const struct swguard_hit *hit, u64 *duration)
{
	*duration = swguard_ns_since(swguard_kretprobe_entry_of(hit)->ns);
	return true;
}

static unsigned long __hit_path swguard_kretprobe_function(const struct swguard_hit *hit)
{
	const struct swguard_instance *call =
		(void *)swguard_kretprobe_entry_of(hit) - offsetof(struct swguard_instance, saved);

	return (unsigned long)call->user->entry->addr;
}

static unsigned long __hit_path swguard_kretprobe_call_frame(const struct swguard_hit *hit)
{
	return swguard_return_key(swguard_hit_regs(hit));
}

static void __hit_path swguard_kretprobe_fill(struct swguard_record *record,
					      const struct swguard_hit *hit)
{
	record->retval = regs_return_value(swguard_hit_regs(hit));
}

static int swguard_kretprobe_parse(struct swguard_target *target, char *text, const char **cause)
{
	int err = swguard_syntax_is_glob(text) ? swguard_syntax_functions(target, text, cause) :
						 swguard_kprobe_site_parse(target, text, cause);

	if (!err && target->form == SWGUARD_BY_NAME && strchr(target->text, '+'))
		return swguard_fail(cause, -EINVAL, "a kretprobe takes no offset");
	return err;
}

/* Only the kernel knows whether an address near the start of a function counts as its entry. */
static int swguard_kretprobe_check_address(kprobe_opcode_t *addr)
{
	struct kretprobe trial = {
		.kp.addr = addr, .kp.flags = KPROBE_FLAG_DISABLED, .maxactive = 1
	};
	int err = register_kretprobe(&trial);

	if (!err)
		unregister_kretprobe(&trial);
	return err;
}

static int swguard_kretprobe_register(struct swguard_kprobe_site *site)
{
	struct swguard_probe *probe = site->hook.probe;
	struct swguard_kretprobe_entry *entry;
	struct kretprobe model = {
		.handler = swguard_kretprobe_hit,
		.entry_handler = swguard_kretprobe_claim,
		.data_size = sizeof(struct swguard_instance),
	};
	int err;

	if (probe->target.form == SWGUARD_BY_ADDRESS) {
		err = swguard_kretprobe_check_address(site->kprobe.addr);
		if (err)
			return err;
	}
	site->needs = probe->target.needs;
	if (site->needs.nr_args || site->needs.timed) {
		model.entry_handler = swguard_kretprobe_enter;
		model.data_size += struct_size(entry, args, site->needs.nr_args);
	}
	return swguard_return_site_register(site, &model);
}

static int swguard_kretprobe_attach(struct swguard_probe *probe, struct module *only,
				    const char **cause)
{
	return swguard_return_site_attach(probe, only, swguard_kretprobe_register, cause);
}

static void swguard_kretprobe_detach(struct list_head *hooks)
{
	swguard_return_sites_stop(hooks);
	swguard_return_sites_release(hooks);
}

const struct swguard_kind swguard_kretprobe_kind = {
	.name = "kretprobe",
	.record_kind = SWGUARD_KIND_KRETPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.hooks_returns = true,
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_kretprobe_parse,
	.attach = swguard_kretprobe_attach,
	.start = swguard_kprobe_site_start,
	.detach = swguard_kretprobe_detach,
	.missed = swguard_kprobe_site_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, retval),
	.fill = swguard_kretprobe_fill,
	.each_callee = swguard_return_site_each_callee,
	.callee = swguard_kretprobe_function,
	.nr_args = SWGUARD_FUNCTION_ARGS,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.has_registers = true,
	.argument_base = SWGUARD_BASE_SAVED,
	.retval_base = SWGUARD_BASE_RETURN_REG,
	.duration = swguard_kretprobe_duration,
	.function = swguard_kretprobe_function,
	.caller = swguard_hit_ip,
	.stack = swguard_kprobe_hit_stack,
	.call_frame = swguard_kretprobe_call_frame,
};
