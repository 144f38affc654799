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
#include "sources/decoy.h"
#include "sources/off_switches.h"
#include "sources/traceable.h"

/* Under swguard_registry_mutex. */
static unsigned int canary_users;

static struct kprobe canary;
static bool reported_off;

#ifdef CONFIG_KPROBES_ON_FTRACE

/* Under swguard_registry_mutex. */
static unsigned int anchor_users;
static struct ftrace_ops anchor;

static void swguard_anchor_hit(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			       struct ftrace_regs *fregs)
{
}

static int swguard_anchor_get(const char **cause)
{
	static struct swguard_symbol decoy;
	int err = -ENOENT;

	if (anchor_users++)
		return 0;
	anchor = (struct ftrace_ops){
		.func = swguard_anchor_hit, .flags = FTRACE_OPS_FL_PERMANENT
	};
	if (swguard_symbol_at((unsigned long)swguard_decoy_traced, &decoy))
		err = swguard_traceable_add(&anchor, &decoy);
	err = err ?: register_ftrace_function(&anchor);
	if (!err)
		return 0;
	swguard_ftrace_free_filter(&anchor);
	anchor_users--;
	return swguard_fail(cause, err, swguard_traceable_explain(err));
}

static void swguard_anchor_put(void)
{
	if (--anchor_users)
		return;
	unregister_ftrace_function(&anchor);
	swguard_ftrace_free_filter(&anchor);
}

#else

static int swguard_anchor_get(const char **cause) { return 0; }
static void swguard_anchor_put(void) { }

#endif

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

static int swguard_canary_get(const char **cause)
{
	int err;

	if (canary_users++)
		return 0;
	canary = (struct kprobe){ .addr = (kprobe_opcode_t *)swguard_decoy_untraced };
	err = register_kprobe(&canary);
	if (err) {
		canary_users--;
		return swguard_fail(cause, err, "kprobes does not work");
	}
	reported_off = false;
	swguard_canary_watch(&watch.work);
	return 0;
}

static void swguard_canary_put(void)
{
	if (--canary_users)
		return;
	cancel_delayed_work_sync(&watch);
	unregister_kprobe(&canary);
}

int swguard_switches_get(bool on_ftrace, const char **cause)
{
	int err = swguard_canary_get(cause);

	if (err || !on_ftrace)
		return err;
	err = swguard_anchor_get(cause);
	if (err)
		swguard_canary_put();
	return err;
}

void swguard_switches_put(bool on_ftrace)
{
	if (on_ftrace)
		swguard_anchor_put();
	swguard_canary_put();
}

/* For a probe that has hooks. */
bool swguard_switches_have_stopped(const struct swguard_probe *probe)
{
	u8 kind = probe->kind->record_kind;

	return (kind == SWGUARD_KIND_KPROBE || kind == SWGUARD_KIND_KRETPROBE) &&
	       swguard_canary_check();
}
