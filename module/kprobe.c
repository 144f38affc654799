// SPDX-License-Identifier: GPL-2.0
/* kprobe:SYMBOL[+OFFSET] */

#include "emit.h"
#include "kind.h"
#include "kprobe.h"
#include "parse.h"

struct swguard_kprobe {
	struct swguard_probe probe;
	struct kprobe kprobe;
};

#define kprobe_of(p)	(&container_of(p, struct swguard_kprobe, probe)->kprobe)

static int __hit_path swguard_kprobe_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	swguard_emit_hit(&container_of(kprobe, struct swguard_kprobe, kprobe)->probe, regs, 0,
			 (unsigned long)kprobe->addr, 0);
	return 0;
}

static void __hit_path swguard_kprobe_fill(struct swguard_record *record,
					   const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_regs_argument((struct pt_regs *)hit->context, i);
}

static int swguard_kprobe_parse(struct swguard_target *target, char *text, const char **cause)
{
	target->symbol = strsep(&text, "+");
	if (text && swguard_parse_number(text, &target->number))
		return swguard_fail(cause, -EINVAL, "the offset is not a decimal or 0x number");
	return swguard_parse_symbol(target->symbol, cause);
}

int swguard_kprobe_explain(int err, const char **cause)
{
	switch (err) {
	case 0:
	case -ENOMEM:
		return err;
	case -ENOENT:
		return swguard_fail(cause, err, "no such symbol");
	case -EILSEQ:
		return swguard_fail(cause, err, "no instruction starts at this offset");
	default:
		return swguard_fail(cause, err, "kprobes does not allow a probe here");
	}
}

/*
 * register_kprobe() accepts functions that kprobes itself calls before it checks
 * for recursion, and the first hit then resets the machine. The kernel's own
 * kprobe events keep to what ftrace can trace for that reason, and so do we.
 */
static int swguard_kprobe_check_traceable(unsigned long function)
{
	int err = 0;
#if defined(CONFIG_DYNAMIC_FTRACE) && !defined(CONFIG_KPROBE_EVENTS_ON_NOTRACE)
	static struct ftrace_ops never_registered;	/* under swguard_registry_mutex */
	int offset;

	/* ftrace's call site can come after a landing pad, or a saved link register. */
	for (offset = 0, err = -EINVAL; offset <= 8 && err == -EINVAL; offset += 4)
		err = ftrace_set_filter_ip(&never_registered, function + offset, false, true);
	swguard_ftrace_free_filter(&never_registered);
#endif
	return err;
}

int swguard_kprobe_arm(struct kprobe *kprobe, const char **cause)
{
	int err = swguard_kprobe_check_traceable((unsigned long)kprobe->addr - kprobe->offset);

	if (err == -EINVAL)
		return swguard_fail(cause, err,
				    "a notrace function needs CONFIG_KPROBE_EVENTS_ON_NOTRACE");
	return swguard_kprobe_explain(err ?: enable_kprobe(kprobe), cause);
}

static int swguard_kprobe_attach(struct swguard_probe *probe, const char **cause)
{
	int err;

	*kprobe_of(probe) = (struct kprobe){
		.symbol_name = probe->target.symbol,
		.offset = probe->target.number,
		.pre_handler = swguard_kprobe_hit,
		.flags = KPROBE_FLAG_DISABLED,
	};
	/* register_kprobes() is only a loop, and would not tell which one failed. */
	err = register_kprobe(kprobe_of(probe));
	if (err)
		return swguard_kprobe_explain(err, cause);
	err = swguard_kprobe_arm(kprobe_of(probe), cause);
	if (err)
		unregister_kprobe(kprobe_of(probe));
	return err;
}

static void swguard_kprobe_detach(struct list_head *probes)
{
	static struct kprobe *batch[SWGUARD_PROBES_MAX];	/* under swguard_registry_mutex */
	struct swguard_probe *probe;
	int n = 0;

	list_for_each_entry(probe, probes, detach_node)
		batch[n++] = kprobe_of(probe);
	unregister_kprobes(batch, n);
}

static bool swguard_kprobe_points_into(struct swguard_probe *probe, struct module *mod)
{
	return within_module((unsigned long)kprobe_of(probe)->addr, mod);
}

static u64 swguard_kprobe_missed(struct swguard_probe *probe)
{
	return READ_ONCE(kprobe_of(probe)->nmissed);
}

const struct swguard_kind swguard_kprobe_kind = {
	.name = "kprobe",
	.record_kind = SWGUARD_KIND_KPROBE,
	.lockdown = LOCKDOWN_KPROBES,
	.probe_size = sizeof(struct swguard_kprobe),
	.parse = swguard_kprobe_parse,
	.attach = swguard_kprobe_attach,
	.detach = swguard_kprobe_detach,
	.points_into = swguard_kprobe_points_into,
	.missed = swguard_kprobe_missed,
	.context_is_regs = true,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = swguard_kprobe_fill,
};
