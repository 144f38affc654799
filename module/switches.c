// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel has two switches that stop k(ret)probes without a word to their owners.
 *
 * kernel.ftrace_enabled=0 stops those that run from ftrace's call sites. ftrace
 * refuses it while an ops with FTRACE_OPS_FL_PERMANENT is registered, so we keep
 * one, the anchor, on a function that nothing calls.
 *
 * Writing 0 to kprobes/enabled in debugfs stops them all, and can be neither refused
 * nor read by a module. So we keep a kprobe, the canary, on another function that
 * nothing calls, and look whether the kernel has put the original instruction back.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "decoy.h"
#include "switches.h"
#include "traceable.h"

/* Under swguard_registry_mutex. */
static unsigned int anchor_users, canary_users;

static struct ftrace_ops anchor;
static struct kprobe canary;
static bool reported_off;

static void swguard_anchor_hit(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			       struct ftrace_regs *fregs)
{
}

static int swguard_anchor_start(const char **cause)
{
	static struct swguard_symbol decoy;
	int err = -ENOENT;

	anchor = (struct ftrace_ops){
		.func = swguard_anchor_hit, .flags = FTRACE_OPS_FL_PERMANENT
	};
	if (swguard_symbol_at((unsigned long)swguard_decoy_traced, &decoy))
		err = swguard_traceable_add(&anchor, &decoy);
	err = err ?: register_ftrace_function(&anchor);
	if (!err)
		return 0;
	swguard_ftrace_free_filter(&anchor);
	return swguard_fail(cause, err, swguard_traceable_explain(err));
}

static void swguard_anchor_stop(void)
{
	unregister_ftrace_function(&anchor);
	swguard_ftrace_free_filter(&anchor);
}

/* Returns whether kprobes are switched off, and logs each change. */
static bool swguard_canary_check(void)
{
	kprobe_opcode_t opcode;
	bool off = !copy_from_kernel_nofault(&opcode, canary.addr, sizeof(opcode)) &&
		   opcode == canary.opcode;

	if (xchg(&reported_off, off) == off)
		return off;
	if (off)
		pr_warn("every kprobe and kretprobe is off: kprobes are disabled in debugfs\n");
	else
		pr_notice("kprobes and kretprobes count again\n");
	return off;
}

/* For the log's sake: somebody who only runs perf never reads the listing. */
static void swguard_canary_watch(struct work_struct *work)
{
	swguard_canary_check();
	queue_delayed_work(system_power_efficient_wq, to_delayed_work(work), HZ);
}

static DECLARE_DEFERRABLE_WORK(watch, swguard_canary_watch);

static int swguard_canary_start(const char **cause)
{
	int err;

	canary = (struct kprobe){ .addr = (kprobe_opcode_t *)swguard_decoy_untraced };
	err = register_kprobe(&canary);
	if (err)
		return swguard_fail(cause, err, "kprobes does not work");
	reported_off = false;
	swguard_canary_watch(&watch.work);
	return 0;
}

static void swguard_canary_stop(void)
{
	cancel_delayed_work_sync(&watch);
	unregister_kprobe(&canary);
}

int swguard_switches_get(bool on_ftrace, const char **cause)
{
	int err = canary_users ? 0 : swguard_canary_start(cause);

	if (err)
		return err;
	canary_users++;
	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || !on_ftrace)
		return 0;
	err = anchor_users ? 0 : swguard_anchor_start(cause);
	if (err)
		swguard_switches_put(false);
	else
		anchor_users++;
	return err;
}

void swguard_switches_put(bool on_ftrace)
{
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && on_ftrace && !--anchor_users)
		swguard_anchor_stop();
	if (!--canary_users)
		swguard_canary_stop();
}

/* For a probe that has hooks. */
bool swguard_switches_have_stopped(const struct swguard_probe *probe)
{
	u8 kind = probe->kind->record_kind;

	return (kind == SWGUARD_KIND_KPROBE || kind == SWGUARD_KIND_KRETPROBE) &&
	       swguard_canary_check();
}
