// SPDX-License-Identifier: GPL-2.0
/*
 * Catching one system call at its wrapper, the function such as __x64_sys_openat() that takes the
 * user's registers. The tracepoint sys_enter would send every other call down the kernel's slow
 * path too. The kernel calls the wrapper right after that tracepoint, and so after ptrace and
 * seccomp have had their say, which means that both see the same calls with the same registers.
 *
 * All the wrappers share one ftrace_ops. ftrace walks every call site of the kernel for each change
 * to an ops, so the filter is changed once for all the probes of a transaction.
 *
 * Not every call of a wrapper is its system call. x32 and 32-bit calls share wrappers, x86's
 * vsyscall page calls three of them from a page fault, and a compiler can make one wrapper jump to
 * another. So a hit counts only if the call's number and the wrapper's address belong together.
 */

#include "core/symbols.h"
#include "sources/syscall_table.h"
#include "sources/syscall_wrapper.h"
#include "sources/traceable.h"

/**
 * struct swguard_wrapper - the wrapper of one system call
 * @probes: the probes that have been linked
 * @site: ftrace's call site in the wrapper, or 0 if the call cannot be hooked there
 * @users: how many gets have not been put
 * @looked_up: @site has been set, and never changes again
 * @hooked: @site is in the filter of the registered ops
 */
struct swguard_wrapper {
	struct swguard_syscall_probes probes;
	unsigned long site;
	unsigned int users;
	bool looked_up, hooked;
};

/* These change under swguard_registry_mutex. Hits read them with preemption off. */
static struct swguard_wrapper wrappers[SWGUARD_SYSCALL_SLOTS];

/*
 * For each number, the call's probe if it has just one, and else &swguard_several_probes, whose
 * keys match no hit. The array is filled before the ops is registered.
 */
static struct swguard_probe __rcu *shortcuts[SWGUARD_SYSCALL_SLOTS] __read_mostly;

static unsigned int nr_hooked;

/*
 * One comparison of two keys checks both the call site and the bits of @nr that select no slot. Two
 * differences cannot cancel out, because the only such bit that gets as far as a wrapper is that of
 * x32, and no two call sites are 1 GiB apart. A key of 0 means none.
 */
static __always_inline u32 swguard_wrapper_key(unsigned long site, u32 nr)
{
	return site + nr;
}

/* The slow way, for a call that has several probes or none, or is not the wrapper's own. */
static noinline void __hit_path swguard_wrapper_hit_each(struct pt_regs *regs, u32 key)
{
	u32 nr = syscall_get_nr(current, regs);
	struct swguard_wrapper *wrapper = &wrappers[nr % SWGUARD_SYSCALL_SLOTS];

	if (nr < NR_syscalls && key == swguard_wrapper_key(READ_ONCE(wrapper->site), nr) &&
	    !swguard_wrapper_is_in_twin())
		swguard_syscall_probes_hit(&wrapper->probes, regs, nr);
	preempt_enable_notrace();
}

static void __hit_path swguard_wrapper_hit(unsigned long ip, unsigned long parent_ip,
					   struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct pt_regs *regs = swguard_wrapper_regs(fregs);
	u32 nr = syscall_get_nr(current, regs), key = swguard_wrapper_key(ip, nr);
	bool native = !swguard_wrapper_is_in_twin();
	struct swguard_probe *probe;

	preempt_disable_notrace();
	probe = rcu_dereference_raw(shortcuts[nr % SWGUARD_SYSCALL_SLOTS]);
	if (likely(native && key == probe->wrapper_key))
		SWGUARD_EMIT_PINNED(probe, regs, probe->target.number,
				    instruction_pointer(regs), 0);
	else if (native && key == probe->wrapper_key_with_fields)
		SWGUARD_EMIT_FIELDS_PINNED(probe, regs, probe->target.number,
					   instruction_pointer(regs), 0);
	else
		swguard_wrapper_hit_each(regs, key);
}

/* With FTRACE_OPS_FL_PERMANENT, kernel.ftrace_enabled=0 fails, and cannot stop the counts. */
static struct ftrace_ops ops = {
	.func = swguard_wrapper_hit,
	.flags = SWGUARD_WRAPPER_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT,
};

/* Returns the address of the function of a call, or 0. */
static unsigned long swguard_wrapper_address(const char *prefix, long nr)
{
	const char *function = swguard_syscall_name_function(nr);
	char name[KSYM_NAME_LEN];

	if (!function)
		return 0;
	scnprintf(name, sizeof(name), "%s%s", prefix, function);
	return swguard_symbol_find(name);
}

/* Set the site of a call's wrapper, or leave it 0. Only a lack of memory is an error. */
static int swguard_wrapper_look_up(long nr)
{
	unsigned long addr = swguard_wrapper_address(SWGUARD_WRAPPER_PREFIX, nr), site = 0;
	static struct swguard_symbol symbol;	/* under swguard_registry_mutex */
	int err = 0, i;

	if (nr >= SWGUARD_FIRST_COMMON_CALL &&
	    addr == swguard_wrapper_address(SWGUARD_WRAPPER_TWIN_PREFIX, nr))
		return 0;
	if (addr && swguard_symbol_at(addr, &symbol))
		err = swguard_traceable_find_site(&symbol, &site);
	if (!swguard_wrapper_key(site, nr))
		site = 0;
	/* If two numbers had one site, unhooking either would unhook both. */
	for (i = 0; site && i < NR_syscalls; i++)
		if (wrappers[i].site == site)
			site = 0;
	WRITE_ONCE(wrappers[nr].site, site);
	return err;
}

/* Ask for a call to be hooked by the next link. Returns -ENOENT if it cannot be, or -ENOMEM. */
int swguard_wrapper_get(long nr)
{
	struct swguard_wrapper *wrapper = &wrappers[nr];
	int err = wrapper->looked_up ? 0 : swguard_wrapper_look_up(nr);

	if (err)
		return err;
	wrapper->looked_up = true;
	if (!wrapper->site)
		return -ENOENT;
	wrapper->users++;
	return 0;
}

void swguard_wrapper_put(long nr)
{
	wrappers[nr].users--;
}

/* Whether the wrapper has users and is not hooked, or with @remove, the reverse. */
static bool swguard_wrapper_is_due(const struct swguard_wrapper *wrapper, bool remove)
{
	return remove ? wrapper->hooked && !wrapper->users : !wrapper->hooked && wrapper->users;
}

/* Add the site of each wrapper that is due to the filter, or remove each. */
static int swguard_wrapper_change_filter(bool remove)
{
	static unsigned long sites[NR_syscalls];	/* under swguard_registry_mutex */
	unsigned int count = 0, nr;

	for (nr = 0; nr < NR_syscalls; nr++)
		if (swguard_wrapper_is_due(&wrappers[nr], remove))
			sites[count++] = wrappers[nr].site;
	return swguard_traceable_change_sites(&ops, nr_hooked, sites, count, remove);
}

static void swguard_wrapper_mark(bool remove)
{
	unsigned int nr;

	for (nr = 0; nr < NR_syscalls; nr++) {
		if (!swguard_wrapper_is_due(&wrappers[nr], remove))
			continue;
		wrappers[nr].hooked = !remove;
		nr_hooked += remove ? -1 : 1;
	}
}

static int swguard_wrapper_hook_all(void)
{
	int err, slot;

	if (!nr_hooked)
		for (slot = 0; slot < SWGUARD_SYSCALL_SLOTS; slot++)
			RCU_INIT_POINTER(shortcuts[slot], &swguard_several_probes);
	err = swguard_wrapper_change_filter(false);
	if (!err)
		swguard_wrapper_mark(false);
	return err;
}

static void swguard_wrapper_update_shortcut(long nr)
{
	struct hlist_node *plain = wrappers[nr].probes.plain.first;
	struct hlist_node *with_fields = wrappers[nr].probes.with_fields.first;
	struct hlist_node *first = plain ?: with_fields;
	bool alone = first && !first->next && !(plain && with_fields);

	rcu_assign_pointer(shortcuts[nr],
			   alone ? swguard_probe_of_site_node(first) : &swguard_several_probes);
}

/* Begin to count. The first link after a get hooks every wrapper that has been asked for. */
int swguard_wrapper_link(struct swguard_probe *probe)
{
	long nr = probe->target.number;
	u32 key = swguard_wrapper_key(wrappers[nr].site, nr);
	int err = wrappers[nr].hooked ? 0 : swguard_wrapper_hook_all();

	if (err)
		return err;
	if (probe->fields)
		probe->wrapper_key_with_fields = key;
	else
		probe->wrapper_key = key;
	swguard_syscall_probes_add(&wrappers[nr].probes, probe);
	swguard_wrapper_update_shortcut(nr);
	return 0;
}

/* Hits can still reach the probe until swguard_wrapper_release_unused() has returned. */
void swguard_wrapper_unlink(struct swguard_probe *probe)
{
	hlist_del_rcu(&probe->site_node);
	swguard_wrapper_update_shortcut(probe->target.number);
}

/* Unhook each wrapper that has no user, and wait for the hits of unlinked probes. */
void swguard_wrapper_release_unused(void)
{
	if (!nr_hooked)
		return;
	while (swguard_wrapper_change_filter(true) == -ENOMEM)
		schedule_timeout_uninterruptible(1);
	swguard_wrapper_mark(true);
	synchronize_rcu();
}
