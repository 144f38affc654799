// SPDX-License-Identifier: GPL-2.0
/* The kind "kretprobe": kretprobe:[MODULE:]SYMBOL, or kretprobe:ADDRESS. */

#include "core/cause.h"
#include "core/emit.h"
#include "sources/kinds.h"
#include "sources/kprobe_site.h"

struct swguard_kretprobe {
	struct swguard_kprobe_site site;
	struct kretprobe kretprobe;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_kretprobe, site.hook);

#define kretprobe_of(h)	(&container_of(h, struct swguard_kretprobe, site.hook)->kretprobe)

static int __hit_path swguard_kretprobe_hit(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);
	struct swguard_kretprobe *own;

	/* The kretprobe may have been unregistered since the probed function was entered. */
	if (unlikely(!kretprobe))
		return 0;
	own = container_of(kretprobe, struct swguard_kretprobe, kretprobe);
	SWGUARD_EMIT_HIT(own->site.hook.probe, regs, 0, swguard_kretprobe_caller(call, regs), 0);
	return 0;
}

static void __hit_path swguard_kretprobe_fill(struct swguard_record *record,
					      const struct swguard_hit *hit)
{
	record->retval = regs_return_value(swguard_hit_regs(hit));
}

static int swguard_kretprobe_parse(struct swguard_target *target, char *text, const char **cause)
{
	int err = swguard_kprobe_site_parse(target, text, cause);

	if (!err && target->form == SWGUARD_BY_NAME && strchr(target->text, '+'))
		return swguard_fail(cause, -EINVAL, "a kretprobe takes no offset");
	return err;
}

static struct kprobe *swguard_kretprobe_register(struct swguard_hook *hook, unsigned long addr)
{
	struct kretprobe *kretprobe = kretprobe_of(hook);

	kretprobe->kp.addr = (kprobe_opcode_t *)addr;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->handler = swguard_kretprobe_hit;
	return ERR_PTR(register_kretprobe(kretprobe)) ?: &kretprobe->kp;
}

static int swguard_kretprobe_attach(struct swguard_probe *probe, struct module *only,
				    const char **cause)
{
	return swguard_kprobe_site_attach(probe, only, swguard_kretprobe_register, cause);
}

static void swguard_kretprobe_detach(struct list_head *hooks)
{
	struct kretprobe *batch[SWGUARD_KPROBE_BATCH];
	struct swguard_hook *hook;
	int n = 0;

	list_for_each_entry(hook, hooks, node)
		batch[n++] = kretprobe_of(hook);
	unregister_kretprobes(batch, n);
	swguard_kprobe_site_release(hooks);
}

/*
 * A call is missed if no kretprobe instance was free, or if kprobes dropped the hit at
 * its entry.
 */
static u64 swguard_kretprobe_missed(struct swguard_hook *hook)
{
	struct kretprobe *kretprobe = kretprobe_of(hook);

	return (u64)(unsigned int)READ_ONCE(kretprobe->nmissed) + READ_ONCE(kretprobe->kp.nmissed);
}

const struct swguard_kind swguard_kretprobe_kind = {
	.name = "kretprobe",
	.record_kind = SWGUARD_KIND_KRETPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.names_functions = true,
	.hook_size = sizeof(struct swguard_kretprobe),
	.detach_max = SWGUARD_KPROBE_BATCH,
	.parse = swguard_kretprobe_parse,
	.attach = swguard_kretprobe_attach,
	.detach = swguard_kretprobe_detach,
	.missed = swguard_kretprobe_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, retval),
	.fill = swguard_kretprobe_fill,
};
