// SPDX-License-Identifier: GPL-2.0
/* The kind "kretprobe": kretprobe:[MODULE:]SYMBOL, or kretprobe:ADDRESS. */

#include <linux/ktime.h>

#include "compat/registers.h"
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

/**
 * struct swguard_kretprobe_entry - what is saved at a function's entry, for the probe's fields
 * @ns: the time, if the fields have $duration
 * @args: as many arguments as the fields need
 */
struct swguard_kretprobe_entry {
	u64 ns;
	unsigned long args[];
};

#define probe_of(k)	(container_of(k, struct swguard_kretprobe, kretprobe)->site.hook.probe)

/* In each handler, get_kretprobe() is NULL if the kretprobe was unregistered during the call. */
static int __hit_path swguard_kretprobe_hit(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	if (unlikely(!kretprobe))
		return 0;
	SWGUARD_EMIT_HIT(probe_of(kretprobe), regs, 0, swguard_kretprobe_caller(call, regs), 0);
	return 0;
}

static int __hit_path swguard_kretprobe_hit_with_fields(struct kretprobe_instance *call,
							struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	if (likely(kretprobe))
		SWGUARD_EMIT_WITH_FIELDS(probe_of(kretprobe), regs, (long)call->data,
					 swguard_kretprobe_caller(call, regs), 0);
	return 0;
}

/*
 * This is no hit, and takes no slot. It cannot recurse, because kprobes runs no handler inside
 * another. The clock is safe in an NMI, and agrees between CPUs, for a task that migrates.
 */
static int __hit_path swguard_kretprobe_enter(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct swguard_kretprobe_entry *entry = (void *)call->data;
	struct kretprobe *kretprobe = get_kretprobe(call);
	const struct swguard_target *target;
	unsigned int i;

	/* A result other than 0 tells kprobes not to hook this call's return. */
	if (unlikely(!kretprobe))
		return 1;
	target = &probe_of(kretprobe)->target;
	for (i = 0; i < target->nr_args; i++)
		entry->args[i] = swguard_regs_argument(regs, i);
	if (target->timed)
		entry->ns = ktime_get_mono_fast_ns();
	return 0;
}

#define entry_of(hit)	((const struct swguard_kretprobe_entry *)(hit)->value)

static bool __hit_path swguard_kretprobe_argument(const struct swguard_hit *hit, unsigned int n,
						  u64 *value)
{
	*value = entry_of(hit)->args[n];
	return true;
}

/* An NMI that lands in an update of the clock can see the time step back a little. */
static u64 __hit_path swguard_kretprobe_duration(const struct swguard_hit *hit)
{
	return max_t(s64, ktime_get_mono_fast_ns() - entry_of(hit)->ns, 0);
}

static long __hit_path swguard_kretprobe_retval(const struct swguard_hit *hit)
{
	return regs_return_value(swguard_hit_regs(hit));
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
	const struct swguard_target *target = &hook->probe->target;
	struct kretprobe *kretprobe = kretprobe_of(hook);
	struct swguard_kretprobe_entry *entry;

	kretprobe->kp.addr = (kprobe_opcode_t *)addr;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->maxactive = target->maxactive;
	kretprobe->handler = hook->probe->fields ? swguard_kretprobe_hit_with_fields :
						   swguard_kretprobe_hit;
	if (target->nr_args || target->timed) {
		kretprobe->entry_handler = swguard_kretprobe_enter;
		kretprobe->data_size = struct_size(entry, args, target->nr_args);
	}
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
	.nr_args = SWGUARD_FUNCTION_ARGS,
	.why_no_more_args = SWGUARD_FUNCTION_ARGS_WHY,
	.has_registers = true,
	.argument = swguard_kretprobe_argument,
	.retval = swguard_kretprobe_retval,
	.duration = swguard_kretprobe_duration,
};
