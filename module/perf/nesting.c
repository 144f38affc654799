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
 * of cpu-clock, task-clock and hardware counters take no such context, and leave
 * no mark but their frames on the stack, so that is where we look.
 */

#include <linux/stacktrace.h>

#include "compat.h"
#include "core/module_list.h"
#include "perf/nesting.h"
#include "core/symbols.h"

/* Enough for our own frames, those of the probed function, and perf's above it. */
#define STACK_DEPTH	32

/* The functions below are in one file with perf_tp_event(), which has fewer symbols than this. */
#define SEARCH_SYMBOLS	1200

enum swguard_role {
	SWGUARD_OTHER, SWGUARD_OVERFLOW, SWGUARD_CLOCK, SWGUARD_SOFTWARE, SWGUARD_HARDWARE
};

static struct swguard_landmark {
	const char *name;
	enum swguard_role role;
	unsigned long start, size;
} landmarks[] __read_mostly = {
	{ "__perf_event_overflow", SWGUARD_OVERFLOW },
	{ "perf_swevent_hrtimer", SWGUARD_CLOCK },
	{ "perf_swevent_overflow", SWGUARD_SOFTWARE },
	{ "perf_swevent_event", SWGUARD_SOFTWARE },
	{ "perf_event_overflow", SWGUARD_HARDWARE },
};

static __always_inline enum swguard_role swguard_nesting_role(unsigned long addr)
{
	const struct swguard_landmark *mark;

	for (mark = landmarks; mark < landmarks + ARRAY_SIZE(landmarks); mark++)
		if (addr - mark->start < mark->size)
			return mark->role;
	return SWGUARD_OTHER;
}

/* The stack goes on into the code that was interrupted, so the caller has to tell the level. */
bool __hit_path swguard_nesting_in_sample(const struct swguard_hit *hit)
{
	unsigned long frames[STACK_DEPTH];
	unsigned int depth, i;

	if (!SWGUARD_CAN_UNWIND_KRETPROBE &&
	    hit->probe->kind->record_kind == SWGUARD_KIND_KRETPROBE)
		return false;
	depth = stack_trace_save(frames, STACK_DEPTH, 0);
	for (i = 0; i + 1 < depth; i++) {
		if (swguard_nesting_role(frames[i]) != SWGUARD_OVERFLOW)
			continue;
		/* A module's own counter calls that module's handler, and takes no sample. */
		if (i && swguard_loaded_contains(frames[i - 1]))
			return false;
		switch (swguard_nesting_role(frames[i + 1])) {
		case SWGUARD_SOFTWARE:	/* at a lower level, or the recursion context stops us */
			return false;
		case SWGUARD_CLOCK:
			return hit->level == SWGUARD_HARDIRQ;
		case SWGUARD_HARDWARE:	/* a PMU's interrupt, which nothing of ours interrupts */
			return true;
		default:
			/*
			 * Frame pointers skip the caller of a function that was interrupted
			 * in its prologue or epilogue, where no chain is in use. Without
			 * them, perf_event_overflow() makes a tail call and leaves no frame.
			 */
			return !IS_ENABLED(CONFIG_FRAME_POINTER);
		}
	}
	return false;
}

static void swguard_nesting_note(const struct swguard_symbol *symbol)
{
	struct swguard_landmark *mark;
	size_t len;

	for (mark = landmarks; mark < landmarks + ARRAY_SIZE(landmarks); mark++) {
		len = str_has_prefix(symbol->name, mark->name);
		if (!len || strchrnul(symbol->name, '.') != symbol->name + len ||
		    strstr(symbol->name, ".cold") || symbol->size < mark->size)
			continue;
		mark->start = symbol->start;
		mark->size = symbol->size;
	}
}

void swguard_nesting_init(void)
{
	unsigned long up = (unsigned long)perf_tp_event, down = up;
	struct swguard_symbol symbol;
	int i;

	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(down - 1, &symbol); i++) {
		swguard_nesting_note(&symbol);
		down = symbol.start;
	}
	for (i = 0; i < SEARCH_SYMBOLS && swguard_symbol_at(up, &symbol); i++) {
		swguard_nesting_note(&symbol);
		up = symbol.start + symbol.size;
	}
}
