// SPDX-License-Identifier: GPL-2.0
/* kretprobe:SYMBOL */

#include "emit.h"
#include "kind.h"
#include "kprobe.h"

struct swguard_kretprobe {
	struct swguard_probe probe;
	struct kretprobe kretprobe;
};

#define kretprobe_of(p)	(&container_of(p, struct swguard_kretprobe, probe)->kretprobe)

static int __hit_path swguard_kretprobe_hit(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	/* The probe can be removed while a call is under way. */
	if (unlikely(!kretprobe))
		return 0;
	swguard_emit_hit(&container_of(kretprobe, struct swguard_kretprobe, kretprobe)->probe, regs,
			 0, get_kretprobe_retaddr(call), 0);
	return 0;
}

static void __hit_path swguard_kretprobe_fill(struct swguard_record *record,
					      const struct swguard_hit *hit)
{
	record->retval = regs_return_value((struct pt_regs *)hit->context);
}

static int swguard_kretprobe_parse(struct swguard_target *target, char *text, const char **cause)
{
	if (strchr(text, '+'))
		return swguard_fail(cause, -EINVAL, "a kretprobe takes no offset");
	target->symbol = text;
	return swguard_kprobe_check_symbol(text, cause);
}

static int swguard_kretprobe_attach(struct swguard_probe *probe, const char **cause)
{
	*kretprobe_of(probe) = (struct kretprobe){
		.kp.symbol_name = probe->target.symbol,
		.handler = swguard_kretprobe_hit,
	};
	return swguard_kprobe_explain(register_kretprobe(kretprobe_of(probe)), cause);
}

static void swguard_kretprobe_detach(struct list_head *probes)
{
	static struct kretprobe *batch[SWGUARD_PROBES_MAX];	/* under swguard_registry_mutex */
	struct swguard_probe *probe;
	int n = 0;

	list_for_each_entry(probe, probes, detach_node)
		batch[n++] = kretprobe_of(probe);
	unregister_kretprobes(batch, n);
}

static bool swguard_kretprobe_points_into(struct swguard_probe *probe, struct module *mod)
{
	return within_module((unsigned long)kretprobe_of(probe)->kp.addr, mod);
}

/* Calls that found no free instance, and calls whose entry kprobes dropped. */
static u64 swguard_kretprobe_missed(struct swguard_probe *probe)
{
	struct kretprobe *kretprobe = kretprobe_of(probe);

	return (u64)(unsigned int)READ_ONCE(kretprobe->nmissed) + READ_ONCE(kretprobe->kp.nmissed);
}

const struct swguard_kind swguard_kretprobe_kind = {
	.name = "kretprobe",
	.record_kind = SWGUARD_KIND_KRETPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.probe_size = sizeof(struct swguard_kretprobe),
	.parse = swguard_kretprobe_parse,
	.attach = swguard_kretprobe_attach,
	.detach = swguard_kretprobe_detach,
	.points_into = swguard_kretprobe_points_into,
	.missed = swguard_kretprobe_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, retval),
	.fill = swguard_kretprobe_fill,
};
