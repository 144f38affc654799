// SPDX-License-Identifier: GPL-2.0
/* The kind "kprobe": kprobe:[MODULE:]SYMBOL[+OFFSET], or kprobe:ADDRESS. */

#include "compat/registers.h"
#include "core/emit.h"
#include "sources/kinds.h"
#include "sources/kprobe_site.h"

struct swguard_kprobe {
	struct swguard_kprobe_site site;
	struct kprobe kprobe;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_kprobe, site.hook);

#define kprobe_of(h)	(&container_of(h, struct swguard_kprobe, site.hook)->kprobe)

static int __hit_path swguard_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct swguard_kprobe *own = container_of(kprobe, struct swguard_kprobe, kprobe);

	SWGUARD_EMIT_HIT(own->site.hook.probe, regs, 0, (unsigned long)kprobe->addr, 0);
	return 0;
}

static int __hit_path swguard_kprobe_hit_with_fields(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct swguard_kprobe *own = container_of(kprobe, struct swguard_kprobe, kprobe);

	SWGUARD_EMIT_WITH_FIELDS(own->site.hook.probe, regs, 0, (unsigned long)kprobe->addr, 0);
	return 0;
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

static struct kprobe *swguard_kprobe_register(struct swguard_hook *hook, unsigned long addr)
{
	struct kprobe *kprobe = kprobe_of(hook);

	kprobe->addr = (kprobe_opcode_t *)addr;
	kprobe->flags = KPROBE_FLAG_DISABLED;
	kprobe->pre_handler = hook->probe->fields ? swguard_kprobe_hit_with_fields :
						    swguard_kprobe_hit;
	return ERR_PTR(register_kprobe(kprobe)) ?: kprobe;
}

static int swguard_kprobe_attach(struct swguard_probe *probe, struct module *only,
				 const char **cause)
{
	return swguard_kprobe_site_attach(probe, only, swguard_kprobe_register, cause);
}

static void swguard_kprobe_detach(struct list_head *hooks)
{
	struct kprobe *batch[SWGUARD_KPROBE_BATCH];
	struct swguard_hook *hook;
	int n = 0;

	list_for_each_entry(hook, hooks, node)
		batch[n++] = kprobe_of(hook);
	unregister_kprobes(batch, n);
	swguard_kprobe_site_release(hooks);
}

static u64 swguard_kprobe_missed(struct swguard_hook *hook)
{
	return READ_ONCE(kprobe_of(hook)->nmissed);
}

const struct swguard_kind swguard_kprobe_kind = {
	.name = "kprobe",
	.record_kind = SWGUARD_KIND_KPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.hook_size = sizeof(struct swguard_kprobe),
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_kprobe_site_parse,
	.attach = swguard_kprobe_attach,
	.detach = swguard_kprobe_detach,
	.missed = swguard_kprobe_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = swguard_kprobe_fill,
	.nr_args = SWGUARD_FUNCTION_ARGS,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.has_registers = true,
	.argument_offset = swguard_kprobe_argument_offset,
	.argument = swguard_kprobe_argument,
};
