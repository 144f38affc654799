// SPDX-License-Identifier: GPL-2.0
/*
 * Recognising perf's own functions in a stack trace, for perf/nesting.c.
 *
 * Assumes: the functions below have these names. BPF writes a record through perf_event_output(),
 *   under rcu_read_lock().
 * If not: a sample with a call chain can corrupt one of perf's. The log names a missing function.
 * Test: a_sample_inside_perfs_own_leaves_that_whole, of sample;
 *   a_sample_inside_bpfs_output_leaves_that_whole, of bpf.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "borrowed/kallsyms.h"
#include "borrowed/perf_frames.h"

/* Most are in kernel/events/core.c, as perf_tp_event() is, which has fewer symbols than this. */
#define SEARCH_SYMBOLS	1200

/* A function that is not "needed" can be inlined or absent without harm to the check. */
static struct swguard_perf_function {
	const char *name;
	enum swguard_role role;
	bool needed;
	unsigned long start, size;
} perf_functions[] __read_mostly = {
	{ "__perf_event_overflow", SWGUARD_OVERFLOW, true },
	{ "perf_swevent_hrtimer", SWGUARD_CLOCK, true },
	{ "perf_swevent_overflow", SWGUARD_SOFTWARE },
	{ "perf_swevent_event", SWGUARD_SOFTWARE },
	{ "perf_event_overflow", SWGUARD_HARDWARE, true },
	{ "perf_event_output", SWGUARD_OUTPUT, true },
	/* These drivers fetch a sample's call chain themselves, before they call perf's core. */
	{ "intel_pmu_drain_pebs_core", SWGUARD_OUTPUT, SWGUARD_HAS_PEBS },
	{ "intel_pmu_drain_pebs_nhm", SWGUARD_OUTPUT, SWGUARD_HAS_PEBS },
	{ "intel_pmu_drain_pebs_icl", SWGUARD_OUTPUT, SWGUARD_HAS_PEBS },
	{ "intel_pmu_drain_arch_pebs", SWGUARD_OUTPUT },
	{ "perf_ibs_handle_irq", SWGUARD_OUTPUT, SWGUARD_HAS_IBS },
};

#define PERF_FUNCTIONS_END	(perf_functions + ARRAY_SIZE(perf_functions))

__kprobes enum swguard_role swguard_perf_frame_role(unsigned long addr)
{
	const struct swguard_perf_function *function;

	for (function = perf_functions; function < PERF_FUNCTIONS_END; function++)
		if (addr - function->start < function->size)
			return function->role;
	return SWGUARD_OTHER;
}

/* The compiler may have split a function into NAME and NAME.part.0. Take the largest piece. */
static void swguard_perf_frames_match(const struct swguard_symbol *symbol)
{
	struct swguard_perf_function *function;
	size_t len;

	for (function = perf_functions; function < PERF_FUNCTIONS_END; function++) {
		len = str_has_prefix(symbol->name, function->name);
		if (!len || strchrnul(symbol->name, '.') != symbol->name + len ||
		    strstr(symbol->name, ".cold") || symbol->size < function->size)
			continue;
		function->start = symbol->start;
		function->size = symbol->size;
	}
}

void swguard_perf_frames_init(void)
{
	unsigned long up = (unsigned long)perf_tp_event, down = up;
	const struct swguard_perf_function *function;
	struct swguard_symbol symbol;
	int i;

	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(down - 1, &symbol); i++) {
		swguard_perf_frames_match(&symbol);
		down = symbol.start;
	}
	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(up, &symbol); i++) {
		swguard_perf_frames_match(&symbol);
		up = symbol.start + symbol.size;
	}
	for (function = perf_functions; function < PERF_FUNCTIONS_END; function++) {
		if (!function->size &&
		    swguard_symbol_at(swguard_symbol_look_up(function->name, 1), &symbol))
			swguard_perf_frames_match(&symbol);
		if (function->needed && !function->size)
			pr_warn("%s() was not found, so a sample with a call chain can corrupt one of perf's own\n",
				function->name);
	}
}
