// SPDX-License-Identifier: GPL-2.0
/* The kind "kprobe": kprobe:[MODULE:]SYMBOL[+OFFSET], or kprobe:ADDRESS. */

#include "compat/breakpoint.h"
#include "compat/registers.h"
#include "core/emit.h"
#include "sources/kinds.h"
#include "sources/kprobe_site.h"
#include "sources/livepatch.h"

#define probe_of(k)	(container_of(k, struct swguard_kprobe_site, kprobe)->hook.probe)

static int __hit_path swguard_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	SWGUARD_EMIT_HIT(probe_of(kprobe), regs, 0, (unsigned long)kprobe->addr, 0);
	return 0;
}

static int __hit_path swguard_kprobe_hit_with_fields(struct kprobe *kprobe, struct pt_regs *regs)
{
	SWGUARD_EMIT_WITH_FIELDS(probe_of(kprobe), regs, 0, (unsigned long)kprobe->addr, 0);
	return 0;
}

static __always_inline int swguard_kprobe_hit_either(struct kprobe *kprobe, struct pt_regs *regs)
{
	return probe_of(kprobe)->fields ? swguard_kprobe_hit_with_fields(kprobe, regs) :
					  swguard_kprobe_hit(kprobe, regs);
}

static int __hit_path swguard_kprobe_hit_breakpoint(struct kprobe *kprobe, struct pt_regs *regs)
{
	int level = swguard_breakpoint_level(regs);

	if (level == __swguard_level())
		return swguard_kprobe_hit_either(kprobe, regs);
	swguard_emit_under_breakpoint(probe_of(kprobe), regs, (unsigned long)kprobe->addr, level);
	return 0;
}

static int __hit_path swguard_kprobe_hit_in_patch(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (swguard_livepatch_repeats_at(kprobe, regs))
		return 0;
	return kprobe_ftrace(kprobe) ? swguard_kprobe_hit_either(kprobe, regs) :
				       swguard_kprobe_hit_breakpoint(kprobe, regs);
}

static int swguard_kprobe_argument_offset(const struct swguard_target *target, unsigned int n)
{
	return swguard_argument_offset(n);
}

static bool __hit_path swguard_kprobe_argument(const struct swguard_hit *hit, unsigned int n,
					       u64 *value)
{
	*value = swguard_regs_argument(swguard_hit_regs(hit), n);
	return true;
}

static void __hit_path swguard_kprobe_fill(struct swguard_record *record,
					   const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_regs_argument(swguard_hit_regs(hit), i);
}

/* Only registering tells for sure whether the kprobe is a breakpoint. It is not enabled yet. */
static int swguard_kprobe_register(struct swguard_kprobe_site *site)
{
	struct kprobe *kprobe = &site->kprobe;
	int err = register_kprobe(kprobe);

	if (swguard_livepatch_may_repeat(&site->hook))
		kprobe->pre_handler = swguard_kprobe_hit_in_patch;
	else if (SWGUARD_BREAKPOINT_IS_NMI && !kprobe_ftrace(kprobe))
		kprobe->pre_handler = swguard_kprobe_hit_breakpoint;
	else if (site->hook.probe->fields)
		kprobe->pre_handler = swguard_kprobe_hit_with_fields;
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
	.hook_size = sizeof(struct swguard_kprobe_site),
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_kprobe_site_parse,
	.attach = swguard_kprobe_attach,
	.detach = swguard_kprobe_site_detach,
	.missed = swguard_kprobe_site_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = swguard_kprobe_fill,
	.nr_args = SWGUARD_FUNCTION_ARGS,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.has_registers = true,
	.argument_offset = swguard_kprobe_argument_offset,
	.argument = swguard_kprobe_argument,
};
