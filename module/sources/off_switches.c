// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel has two switches that stop k(ret)probes without telling their owners.
 *
 * kernel.ftrace_enabled=0 stops the kprobes that run from ftrace's call sites. ftrace refuses that
 * switch while the ops of call_site.c is registered, so we hook a function that nothing calls.
 *
 * Writing 0 to kprobes/enabled in debugfs stops every kprobe, and a module can neither refuse nor
 * read that switch. So we keep a kprobe, the canary, on another function that nothing calls, and
 * look whether the kernel has put the original instruction back. A user's own kprobe would not do:
 * at ftrace's call site it has no instruction of its own.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/workqueue.h>

#include "compat/uaccess.h"
#include "core/cause.h"
#include "core/hook.h"
#include "sources/call_site.h"
#include "sources/decoy.h"
#include "sources/off_switches.h"

/* Under swguard_registry_mutex. */
static unsigned int canary_users, idle_site_users;
static struct swguard_call_site idle_site;

static struct kprobe canary;
static bool reported_off;

static void swguard_idle_site_put(void)
{
	if (--idle_site_users)
		return;
	swguard_call_site_remove(&idle_site);
	swguard_call_sites_flush();
}

static int swguard_idle_site_get(const char **cause)
{
	static struct swguard_symbol decoy;
	int err = 0;

	if (idle_site_users++)
		return 0;
	if (swguard_symbol_at((unsigned long)swguard_decoy_traced, &decoy))
		err = swguard_call_site_find(&decoy, &idle_site.ip);
	swguard_call_site_add(&idle_site);
	err = err ?: swguard_call_sites_commit(cause);
	if (err)
		swguard_idle_site_put();
	return err;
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

/* Check once a second, so that the log tells a user who runs perf and never reads the listing. */
static void swguard_canary_watch(struct work_struct *work)
{
	swguard_canary_check();
	queue_delayed_work(system_power_efficient_wq, to_delayed_work(work), HZ);
}

/* A deferrable timer would not fire for as long as its CPU is idle. */
static DECLARE_DELAYED_WORK(watch, swguard_canary_watch);

/*
 * Never called. The kernel does not optimise a kprobe that has a post_handler, and the canary must
 * stay a breakpoint: a jump is undone only some time after unregister_kprobe(). If swguard had been
 * unloaded by then, the kernel would leak the kprobe, and warn at the next one on that address.
 */
static void swguard_canary_after(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static int swguard_canary_get(const char **cause)
{
	int err;

	if (canary_users++)
		return 0;
	canary = (struct kprobe){
		.addr = (kprobe_opcode_t *)swguard_decoy_untraced,
		.post_handler = swguard_canary_after,
	};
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

int swguard_off_switches_get(bool on_ftrace, const char **cause)
{
	int err = swguard_canary_get(cause);

	if (err || !IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || !on_ftrace)
		return err;
	err = swguard_idle_site_get(cause);
	if (err)
		swguard_canary_put();
	return err;
}

void swguard_off_switches_put(bool on_ftrace)
{
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && on_ftrace)
		swguard_idle_site_put();
	swguard_canary_put();
}

/* Whether the probe relies on kprobes, and those are switched off. The probe has a hook. */
bool swguard_off_switches_have_stopped(const struct swguard_probe *probe)
{
	return list_first_entry(&probe->hooks, struct swguard_hook, node)->uses_kprobe &&
	       swguard_canary_check();
}
