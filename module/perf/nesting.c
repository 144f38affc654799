// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out that a hit lies inside perf's own handling of a sample.
 *
 * perf has one call-chain buffer for each CPU and level. It sizes a record by the
 * chain, and copies the chain out only later. A sample that nests in between, at
 * the same level, replaces the chain, and the outer record is then longer or
 * shorter than its header says. Nothing after it in perf.data can be read.
 *
 * perf's recursion context keeps us out of a software event's sample. The samples
 * of cpu-clock, task-clock, hardware counters and bpf_perf_event_output() take no such
 * context, and leave no mark but their frames on the stack, so that is where we look.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/stacktrace.h>

#include "compat.h"
#include "core/module_list.h"
#include "core/suite_exports.h"
#include "core/symbols.h"
#include "perf/nesting.h"

/* Enough for our own frames, those of the probed function, and perf's above it. */
#define STACK_DEPTH	32

/*
 * The functions that we look for are not exported. Most are in kernel/events/core.c, as
 * perf_tp_event() is, and that file has fewer symbols than this, padding symbols included.
 */
#define SEARCH_SYMBOLS	1200

/**
 * enum swguard_role - what a frame on the stack says about a sample of perf's
 * @SWGUARD_OTHER: nothing
 * @SWGUARD_OVERFLOW: perf is handling a sample. The caller's frame tells which sort.
 * @SWGUARD_CLOCK: the sample is of cpu-clock or task-clock
 * @SWGUARD_SOFTWARE: the sample is of a software event or a tracepoint
 * @SWGUARD_HARDWARE: the sample is of a hardware counter
 * @SWGUARD_OUTPUT: this function uses a call chain outside __perf_event_overflow()
 */
enum swguard_role {
	SWGUARD_OTHER, SWGUARD_OVERFLOW, SWGUARD_CLOCK, SWGUARD_SOFTWARE, SWGUARD_HARDWARE,
	SWGUARD_OUTPUT
};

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

static __always_inline enum swguard_role swguard_nesting_role(unsigned long addr)
{
	const struct swguard_perf_function *function;

	for (function = perf_functions; function < PERF_FUNCTIONS_END; function++)
		if (addr - function->start < function->size)
			return function->role;
	return SWGUARD_OTHER;
}

/*
 * Whether a stack shows a sample of perf's at @level. A stack trace goes on into the code that was
 * interrupted, so a frame of __perf_event_overflow() may belong to a lower level. The function
 * that called it tells which level that sample runs at. Nothing tells that of a SWGUARD_OUTPUT.
 */
bool __hit_path swguard_nesting_judge(const unsigned long *frames, unsigned int depth, int level)
{
	unsigned int i;

	for (i = 0; i + 1 < depth; i++) {
		if (swguard_nesting_role(frames[i]) == SWGUARD_OUTPUT)
			return true;
		if (swguard_nesting_role(frames[i]) != SWGUARD_OVERFLOW)
			continue;
		/*
		 * A counter that a module created calls the module's handler, and
		 * writes no sample.
		 */
		if (i && swguard_module_list_contains(frames[i - 1]))
			return false;
		switch (swguard_nesting_role(frames[i + 1])) {
		case SWGUARD_SOFTWARE:
			/* It is at a lower level, or else perf's recursion context refuses us. */
			return false;
		case SWGUARD_CLOCK:
			return level == SWGUARD_HARDIRQ;
		case SWGUARD_HARDWARE:
			/* It runs in the PMU's interrupt, which no higher level interrupts. */
			return true;
		default:
			/*
			 * The caller's frame is missing. With frame pointers, that means that
			 * __perf_event_overflow() was interrupted in its prologue or epilogue,
			 * where it uses no call chain. Without them, it means a hardware
			 * sample: perf_event_overflow() makes a tail call and leaves no frame.
			 */
			return !IS_ENABLED(CONFIG_FRAME_POINTER);
		}
	}
	return false;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_nesting_judge);

bool __hit_path swguard_nesting_in_sample(const struct swguard_hit *hit)
{
	unsigned long frames[STACK_DEPTH];

	if (!SWGUARD_CAN_UNWIND_KRETPROBE &&
	    hit->probe->kind->record_kind == SWGUARD_KIND_KRETPROBE)
		return false;
	/* perf picks its buffer by the CPU's level, which under a breakpoint is not the hit's. */
	return swguard_nesting_judge(frames, stack_trace_save(frames, STACK_DEPTH, 0),
				     __swguard_level());
}

/* The compiler may have split a function into NAME and NAME.part.0. Take the largest piece. */
static void swguard_nesting_match_symbol(const struct swguard_symbol *symbol)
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

void swguard_nesting_init(void)
{
	unsigned long up = (unsigned long)perf_tp_event, down = up;
	const struct swguard_perf_function *function;
	struct swguard_symbol symbol;
	int i;

	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(down - 1, &symbol); i++) {
		swguard_nesting_match_symbol(&symbol);
		down = symbol.start;
	}
	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(up, &symbol); i++) {
		swguard_nesting_match_symbol(&symbol);
		up = symbol.start + symbol.size;
	}
	for (function = perf_functions; function < PERF_FUNCTIONS_END; function++) {
		if (!function->size &&
		    swguard_symbol_at(swguard_symbol_find(function->name), &symbol))
			swguard_nesting_match_symbol(&symbol);
		if (function->needed && !function->size)
			pr_warn("%s() was not found, so a sample with a call chain can corrupt one of perf's own\n",
				function->name);
	}
}
