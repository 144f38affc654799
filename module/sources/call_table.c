// SPDX-License-Identifier: GPL-2.0
/*
 * From a call of ftrace to the probes that want it.
 *
 * Every bucket ends with the site "end", which matches no address, so that a hit needs no test for
 * NULL. A function or a wrapper that has one probe is found by one comparison.
 */

#include "arch/registers.h"
#include "arch/syscall.h"
#include "compat/tracepoint.h"
#include "sources/call_table.h"
#include "sources/livepatch.h"

/* At the limit of probes, most buckets still have one site. The table takes 32 KiB. */
#define BUCKETS	4096

/* Changed under swguard_registry_mutex. Hits read it with preemption off. */
static struct swguard_call_site *table[BUCKETS] __read_mostly, end;

static __always_inline struct swguard_call_site **swguard_call_table_bucket(unsigned long ip)
{
	/* This is &table[ip / 8 % BUCKETS], without the shift. */
	return (void *)table + (ip & (sizeof(table) - sizeof(*table)));
}

/*
 * The kernel calls a wrapper such as __x64_sys_openat() after ptrace and seccomp, and so with what
 * the tracepoint sys_enter sees. But not every call of a wrapper is its system call: x32 and 32-bit
 * calls share wrappers, x86's vsyscall page calls three of them from a page fault, and a compiler
 * can make one wrapper jump to another.
 */
static __always_inline void swguard_wrapper_hit(struct swguard_probe *probe,
						struct ftrace_regs *fregs)
{
	struct pt_regs *regs = swguard_wrapper_regs(fregs);

	if (likely((int)syscall_get_nr(current, regs) == (int)probe->target.number) &&
	    !swguard_wrapper_is_in_twin())
		swguard_emit_hit(probe, __swguard_level(), regs, probe->target.number,
				 instruction_pointer(regs), 0);
}

/* The kernel's tracepoint probe events register probestubs too, with data of their own. */
static __always_inline void swguard_stub_hit(const struct swguard_call_site *site,
					     unsigned long parent_ip, struct ftrace_regs *fregs)
{
	unsigned long args[SWGUARD_TRACEPOINT_WORDS ?: 1] __uninitialized;
	int i;

	if (swguard_ftrace_argument(fregs, 0) != (unsigned long)site->data)
		return;
	for (i = 0; i < site->probe->target.needs.nr_args; i++)
		args[i] = swguard_ftrace_argument(fregs, i + 1);
	swguard_emit_hit(site->probe, __swguard_level(), args, (long)site->data, parent_ip,
			 swguard_ftrace_callers_frame(fregs));
}

/* Serve @site, and each later site in its bucket that has the same address. */
static noinline void __hit_path swguard_call_table_hit_each(struct swguard_call_site *site,
							    unsigned long parent_ip,
							    struct ftrace_regs *fregs)
{
	unsigned long ip = site->ip;

	for (; site != &end; site = READ_ONCE(site->next)) {
		enum swguard_site_type type = site->ip == ip ? site->type : SWGUARD_SITE_IDLE;

		if (type == SWGUARD_SITE_FUNCTION ||
		    (type == SWGUARD_SITE_REPLACEMENT && !swguard_livepatch_repeats(ip, parent_ip)))
			swguard_function_hit(site->probe, ip, fregs);
		else if (type == SWGUARD_SITE_WRAPPER ||
			 (type == SWGUARD_SITE_TWIN_WRAPPER && !swguard_in_foreign_syscall()))
			swguard_wrapper_hit(site->probe, fregs);
		else if (SWGUARD_CAN_HOOK_STUBS && type == SWGUARD_SITE_STUB)
			swguard_stub_hit(site, parent_ip, fregs);
	}
}

void __hit_path swguard_call_table_hit(unsigned long ip, unsigned long parent_ip,
				       struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct swguard_call_site *site;

	preempt_disable_notrace();
	for (site = READ_ONCE(*swguard_call_table_bucket(ip));; site = READ_ONCE(site->next)) {
		/* A stale value is right too, for a hit that races with a change. */
		if (data_race(site->wrapper_ip) == ip) {
			swguard_wrapper_hit(site->probe, fregs);
			break;
		}
		/* The same holds here. */
		if (likely(data_race(site->function_ip) == ip)) {
			swguard_function_hit(site->probe, ip, fregs);
			break;
		}
		if (site->ip == ip) {
			swguard_call_table_hit_each(site, parent_ip, fregs);
			break;
		}
		if (site == &end)
			break;
	}
	preempt_enable_notrace();
}

/*
 * Set the shortcuts of the sites at @ip, and return how many sites there are. A new site goes
 * before the others, so a hit that sees it does not take an older site's shortcut.
 */
static unsigned int swguard_call_table_update(unsigned long ip)
{
	struct swguard_call_site *site;
	unsigned int count = 0;

	for (site = *swguard_call_table_bucket(ip); site != &end; site = site->next)
		count += site->ip == ip;
	for (site = *swguard_call_table_bucket(ip); site != &end; site = site->next) {
		enum swguard_site_type sole = count == 1 ? site->type : SWGUARD_SITE_IDLE;

		if (site->ip != ip)
			continue;
		WRITE_ONCE(site->function_ip, sole == SWGUARD_SITE_FUNCTION ? ip : 0);
		WRITE_ONCE(site->wrapper_ip, sole == SWGUARD_SITE_WRAPPER ? ip : 0);
	}
	return count;
}

bool swguard_call_table_insert(struct swguard_call_site *site)
{
	struct swguard_call_site **bucket = swguard_call_table_bucket(site->ip);

	if (!*bucket)
		memset_p((void **)table, &end, BUCKETS);
	site->function_ip = 0;
	site->wrapper_ip = 0;
	site->next = *bucket;
	/* Pairs with the dependent loads in swguard_call_table_hit(). */
	smp_store_release(bucket, site);
	return swguard_call_table_update(site->ip) == 1;
}

/* Hits can still reach the site until swguard_ftrace_synchronize() has returned. */
bool swguard_call_table_delete(struct swguard_call_site *site)
{
	struct swguard_call_site **link = swguard_call_table_bucket(site->ip);

	while (*link != site)
		link = &(*link)->next;
	WRITE_ONCE(*link, site->next);
	return !swguard_call_table_update(site->ip);
}
