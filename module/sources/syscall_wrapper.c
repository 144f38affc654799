// SPDX-License-Identifier: GPL-2.0
/*
 * Catching one system call at its wrapper, the function such as __x64_sys_openat() that takes the
 * user's registers. The tracepoint sys_enter would send every other call down the kernel's slow
 * path too. The selftest "wrappers" makes every call, to check that none bypasses its wrapper.
 *
 * Older x86 kernels compile the wrapper of the unimplemented calls without ftrace. One kprobe then
 * serves all the probes on such calls.
 */

#include <linux/rculist.h>

#include "arch/syscall.h"
#include "sources/call_site.h"
#include "sources/off_switches.h"
#include "sources/syscall_name.h"
#include "sources/syscall_wrapper.h"

static struct swguard_wrapper wrappers[NR_syscalls];

static HLIST_HEAD(unimplemented);	/* probes, through site_node */
static struct kprobe kprobe;		/* registered while that list is not empty */

static unsigned long swguard_wrapper_address(const char *prefix, const char *function)
{
	char name[KSYM_NAME_LEN];

	scnprintf(name, sizeof(name), "%s%s", prefix, function);
	return swguard_symbol_find(name);
}

const struct swguard_wrapper *swguard_wrapper_find(long nr)
{
	const char *function = swguard_syscall_name_function(nr);
	struct swguard_wrapper *wrapper = &wrappers[nr];
	static struct swguard_symbol symbol;

	/* If the build has found no table of calls, every call would seem unimplemented. */
	if (wrapper->looked_up || !swguard_syscall_name_function(__NR_getpid))
		return wrapper;
	wrapper->unimplemented = !function;
	wrapper->start = swguard_wrapper_address(SWGUARD_WRAPPER_PREFIX, function ?: "ni_syscall");
	wrapper->type = SWGUARD_SITE_WRAPPER;
	if (!function ||
	    (nr >= SWGUARD_FIRST_COMMON_CALL &&
	     wrapper->start == swguard_wrapper_address(SWGUARD_WRAPPER_TWIN_PREFIX, function)))
		wrapper->type = SWGUARD_SITE_TWIN_WRAPPER;
	if (wrapper->start && swguard_symbol_at(wrapper->start, &symbol) &&
	    swguard_call_site_find(&symbol, &wrapper->ip))
		return NULL;
	wrapper->looked_up = true;
	return wrapper;
}

static int __hit_path swguard_wrapper_kprobe_hit(struct kprobe *unused, struct pt_regs *ignored)
{
	struct pt_regs *regs = current_pt_regs();
	int nr = syscall_get_nr(current, regs);
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, &unimplemented, site_node)
		if (probe->target.number == nr && !swguard_in_foreign_syscall())
			swguard_emit_hit(probe, SWGUARD_TASK, regs, nr, instruction_pointer(regs),
					 0);
	return 0;
}

int swguard_wrapper_kprobe_add(struct swguard_probe *probe, const struct swguard_wrapper *wrapper,
			       const char **cause)
{
	int err;

	if (hlist_empty(&unimplemented)) {
		err = swguard_off_switches_get(false, cause);
		if (err)
			return err;
		kprobe = (struct kprobe){
			.addr = (kprobe_opcode_t *)wrapper->start,
			.pre_handler = swguard_wrapper_kprobe_hit,
		};
		err = register_kprobe(&kprobe);
		if (err) {
			swguard_off_switches_put(false);
			return err;
		}
	}
	hlist_add_head_rcu(&probe->site_node, &unimplemented);
	return 0;
}

void swguard_wrapper_kprobe_flush(void)
{
	if (!hlist_empty(&unimplemented)) {
		synchronize_rcu();
		return;
	}
	unregister_kprobe(&kprobe);
	swguard_off_switches_put(false);
}
