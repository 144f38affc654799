// SPDX-License-Identifier: GPL-2.0
/* The kind "kretprobe": kretprobe:[MODULE:]SYMBOL, or kretprobe:ADDRESS. */

#include <linux/ktime.h>

#include "compat/registers.h"
#include "core/cause.h"
#include "core/emit.h"
#include "sources/call_pools.h"
#include "sources/caller.h"
#include "sources/kinds.h"
#include "sources/kprobe_site.h"
#include "sources/livepatch.h"

struct swguard_kretprobe {
	struct swguard_kprobe_site site;
	struct swguard_follower *follower;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_kretprobe, site.hook);

/**
 * struct swguard_kretprobe_entry - what is saved at a function's entry, for the probe's fields
 * @ns: the time, if the fields have $duration
 * @args: as many arguments as the fields need
 */
struct swguard_kretprobe_entry {
	u64 ns;
	unsigned long args[];
};

#define follower_of(k)	(container_of(k, struct swguard_kretprobe, site.kprobe)->follower)

static int __hit_path swguard_kretprobe_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	swguard_call_open(follower_of(kprobe), regs);
	return 0;
}

static int __hit_path swguard_kretprobe_call_in_patch(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (swguard_livepatch_repeats_at(kprobe, regs))
		return 0;
	return swguard_kretprobe_call(kprobe, regs);
}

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
	struct swguard_open_call *call = swguard_call_claim(ri);
	const struct swguard_target *target = &call->follower->probe->target;
	struct swguard_kretprobe_entry *entry = (void *)call->saved;
	unsigned int i;

	for (i = 0; i < target->nr_args; i++)
		entry->args[i] = swguard_regs_argument(regs, i);
	if (target->timed)
		entry->ns = ktime_get_mono_fast_ns();
	return 0;
}

#define saved_by(ri)	((long)swguard_call_of(ri)->saved)

/* The function-graph tracer hooked the call before we did, so the call returns to that tracer. */
static noinline int __hit_path swguard_kretprobe_hit_traced(struct kretprobe_instance *ri,
							    struct pt_regs *regs,
							    struct swguard_probe *probe)
{
	unsigned long ip = swguard_caller_behind_hooks(swguard_graph_trampoline,
						       swguard_return_key(regs));

	if (probe->fields)
		SWGUARD_EMIT_WITH_FIELDS(probe, regs, saved_by(ri), ip, 0);
	else
		SWGUARD_EMIT_HIT(probe, regs, 0, ip, 0);
	return 0;
}

static __always_inline int swguard_kretprobe_return(struct kretprobe_instance *ri,
						    struct pt_regs *regs, bool with_fields)
{
	struct swguard_probe *probe;
	unsigned long ip;

	if (!swguard_call_close(ri))
		return 0;
	probe = swguard_call_of(ri)->follower->probe;
	ip = swguard_kretprobe_caller(ri, regs);
	if (IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER) && unlikely(ip == swguard_graph_trampoline))
		return swguard_kretprobe_hit_traced(ri, regs, probe);
	if (with_fields)
		SWGUARD_EMIT_WITH_FIELDS(probe, regs, saved_by(ri), ip, 0);
	else
		SWGUARD_EMIT_HIT(probe, regs, 0, ip, 0);
	return 0;
}

static int __hit_path swguard_kretprobe_hit(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	return swguard_kretprobe_return(ri, regs, false);
}

static int __hit_path swguard_kretprobe_hit_with_fields(struct kretprobe_instance *ri,
							struct pt_regs *regs)
{
	return swguard_kretprobe_return(ri, regs, true);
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
	struct swguard_kretprobe *own = container_of(site, struct swguard_kretprobe, site);
	struct swguard_probe *probe = site->hook.probe;
	struct swguard_kretprobe_entry *entry;
	struct kretprobe model = {
		.handler = probe->fields ? swguard_kretprobe_hit_with_fields :
					   swguard_kretprobe_hit,
		.entry_handler = swguard_kretprobe_claim,
		.data_size = sizeof(struct swguard_open_call),
	};
	int err;

	if (probe->target.form == SWGUARD_BY_ADDRESS) {
		err = swguard_kretprobe_check_address(site->kprobe.addr);
		if (err)
			return err;
	}
	if (probe->target.nr_args || probe->target.timed) {
		model.entry_handler = swguard_kretprobe_enter;
		model.data_size += struct_size(entry, args, probe->target.nr_args);
	}
	own->follower = swguard_follower_get(probe, &site->kprobe, &model);
	if (IS_ERR(own->follower))
		return PTR_ERR(own->follower);
	site->kprobe.pre_handler = swguard_livepatch_may_repeat(&site->hook) ?
				   swguard_kretprobe_call_in_patch : swguard_kretprobe_call;
	err = register_kprobe(&site->kprobe);
	if (err)
		swguard_follower_put(own->follower);
	return err;
}

static int swguard_kretprobe_attach(struct swguard_probe *probe, struct module *only,
				    const char **cause)
{
	return swguard_kprobe_site_attach(probe, only, swguard_kretprobe_register, cause);
}

/* Unregistering the kprobes waits for a grace period, and so for the return handlers too. */
static void swguard_kretprobe_detach(struct list_head *hooks)
{
	struct swguard_kretprobe *own;

	list_for_each_entry(own, hooks, site.hook.node)
		swguard_follower_stop(own->follower);
	swguard_kprobe_site_detach(hooks);
	list_for_each_entry(own, hooks, site.hook.node)
		swguard_follower_put(own->follower);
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
	.missed = swguard_kprobe_site_missed,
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
