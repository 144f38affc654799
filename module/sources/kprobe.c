// SPDX-License-Identifier: GPL-2.0
/* The kind "kprobe": kprobe:[MODULE:]SYMBOL[+OFFSET], or kprobe:ADDRESS. */

#include "arch/registers.h"
#include "emit/emit.h"
#include "sources/kinds.h"
#include "sources/kprobe_hit.h"
#include "sources/kprobe_site.h"
#include "sources/livepatch.h"

#define probe_of(k)	(container_of(k, struct swguard_kprobe_site, kprobe)->hook.probe)

/* kprobes runs every handler with preemption off. */
static int __hit_path swguard_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	swguard_emit_hit(probe_of(kprobe), __swguard_level(), regs, 0, (long)kprobe->addr, 0);
	return 0;
}

static int __hit_path swguard_kprobe_hit_breakpoint(struct kprobe *kprobe, struct pt_regs *regs)
{
	swguard_emit_hit(probe_of(kprobe), swguard_breakpoint_level(regs), regs, 0,
			 (long)kprobe->addr, 0);
	return 0;
}

static int __hit_path swguard_kprobe_hit_in_patch(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (swguard_livepatch_repeats_at(kprobe, regs))
		return 0;
	return swguard_kprobe_may_be_nmi(kprobe) ? swguard_kprobe_hit_breakpoint(kprobe, regs) :
						   swguard_kprobe_hit(kprobe, regs);
}

/* Only registering tells for sure whether the kprobe is a breakpoint. It is not enabled yet. */
static int swguard_kprobe_register(struct swguard_kprobe_site *site)
{
	struct kprobe *kprobe = &site->kprobe;
	int err = register_kprobe(kprobe);

	if (swguard_livepatch_may_repeat(&site->hook))
		kprobe->pre_handler = swguard_kprobe_hit_in_patch;
	else if (swguard_kprobe_may_be_nmi(kprobe))
		kprobe->pre_handler = swguard_kprobe_hit_breakpoint;
	else
		kprobe->pre_handler = swguard_kprobe_hit;
	return err;
}

static int swguard_kprobe_attach(struct swguard_probe *probe, struct module *only,
				 const char **cause)
{
	return swguard_kprobe_site_attach(probe, only, swguard_kprobe_register, cause);
}

const struct swguard_kind swguard_kprobe_kind = {
	.name = "kprobe",
	.record_kind = SWGUARD_KIND_KPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_kprobe_site_parse,
	.attach = swguard_kprobe_attach,
	.start = swguard_kprobe_site_start,
	.detach = swguard_kprobe_site_detach,
	.missed = swguard_kprobe_site_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = swguard_kprobe_hit_fill,
	.each_callee = swguard_kprobe_site_each_callee,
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
