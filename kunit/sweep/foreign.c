// SPDX-License-Identifier: GPL-2.0
/*
 * The calls in a subject that are not its own work, and in which a sweep has no places.
 *
 * Those that a debug kernel adds can be nine tenths of its instructions. They touch none of its
 * data, so a strike inside one would show nothing that a strike before it does not. And which
 * softirqs local_bh_enable() runs differs from trial to trial.
 */

#include <linux/kallsyms.h>
#include <linux/string.h>

#include "foreign.h"

/* Not __asan_memcpy() and its kin, which do the subject's copying too. */
static const char * const foreign_prefixes[] = {
	"__asan_load", "__asan_store", "__kasan_check_", "__kasan_kmalloc", "__kasan_slab_",
	"kasan_", "kmemleak_", "lock_acquire", "lock_contended", "lock_is_held", "lock_release",
	"lockdep_", "debug_lockdep_", "trace_hardirqs_", "fs_reclaim_", "__might_resched",
	"__might_sleep", "___might_sleep", "debug_smp_processor_id", "__this_cpu_preempt_check",
	"do_softirq", "__do_softirq", "handle_softirqs",
};

static const char * const kprobe_prefixes[] = {
	"kprobe_ftrace_handler", "optimized_callback", "trampoline_handler",
};

static bool swguard_is_one_of(unsigned long ip, const char * const *prefixes, int count)
{
	static char symbol[KSYM_SYMBOL_LEN];	/* only one subject is stopped at a time */
	int i;

	sprint_symbol_no_offset(symbol, ip);
	/* A module's own function can have any name. */
	if (strchr(symbol, '['))
		return false;
	for (i = 0; i < count; i++)
		if (str_has_prefix(symbol, prefixes[i]))
			return true;
	return false;
}

bool swguard_is_foreign(unsigned long ip)
{
	return swguard_is_one_of(ip, foreign_prefixes, ARRAY_SIZE(foreign_prefixes));
}

bool swguard_runs_kprobes(unsigned long ip)
{
	return swguard_is_one_of(ip, kprobe_prefixes, ARRAY_SIZE(kprobe_prefixes));
}
