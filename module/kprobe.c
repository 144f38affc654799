// SPDX-License-Identifier: GPL-2.0
/* kprobe:SYMBOL[+OFFSET] */

#include <linux/ctype.h>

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

/*
 * kprobes calls sanitizers' hooks and RCU's checks before it looks for recursion,
 * and yet accepts a probe on them. The first hit takes the machine down.
 */
static bool swguard_kprobes_calls(const char *symbol)
{
	static const char * const hooks[] = {
		"__asan_", "__hwasan_", "__kasan_check_", "kasan_check_", "__msan_", "kmsan_",
		"__tsan_", "__kcsan_", "__sanitizer_",
		"rcu_is_watching", "rcu_read_lock_", "rcu_lockdep_", "lock_is_held",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (str_has_prefix(symbol, hooks[i]))
			return true;
	return swguard_breakpoint_calls(symbol);
}

int swguard_kprobe_check_symbol(const char *symbol, const char **cause)
{
	const char *c = symbol;

	/* Compilers add suffixes such as .isra.0 to the names of functions. */
	while (isalnum(*c) || (*c && strchr("_.$", *c)))
		c++;
	if (*c || c == symbol || isdigit(*symbol))
		return swguard_fail(cause, -EINVAL, "the target is not the name of a symbol");
	if (swguard_kprobes_calls(symbol))
		return swguard_fail(cause, -EINVAL, "kprobes itself calls this function");
	return 0;
}

static int swguard_kprobe_parse(struct swguard_target *target, char *text, const char **cause)
{
	target->symbol = strsep(&text, "+");
	if (text && swguard_parse_number(text, &target->number))
		return swguard_fail(cause, -EINVAL, "the offset is not a decimal or 0x number");
	return swguard_kprobe_check_symbol(target->symbol, cause);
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

static int swguard_kprobe_attach(struct swguard_probe *probe, const char **cause)
{
	*kprobe_of(probe) = (struct kprobe){
		.symbol_name = probe->target.symbol,
		.offset = probe->target.number,
		.pre_handler = swguard_kprobe_hit,
	};
	/* register_kprobes() is only a loop, and would not tell which one failed. */
	return swguard_kprobe_explain(register_kprobe(kprobe_of(probe)), cause);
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
