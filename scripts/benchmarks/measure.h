/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring one piece of work, and judging the result. The method is in docs/performance.md. */
#ifndef _BENCH_MEASURE_H
#define _BENCH_MEASURE_H

#include "facts.h"
#include "module/bench_abi.h"

/*
 * A cost is the least of BATCHES batches. A batch is short enough that most have no tick in
 * them, and long enough that reading the clock adds less than one instruction to each turn.
 */
#define BATCH		1000
#define BATCHES		30
#define HITS		(BATCH * BATCHES)

extern const char *unit;	/* of every cost: "instructions" or "ns" */
extern int bench_fd;		/* the debugfs file of swg_bench.ko */
extern bool failed;		/* a goal was missed, or somebody lost a hit */

/* Returns the word for a goal's column. Goals are in instructions, and are not judged in ns. */
const char *judge(bool met);
void require(bool counted, const char *who);

/* A table of costs beside those of peers. @goal is the highest ratio that passes, or 0 for none. */
void table_begin(void);
void table_row(const char *work, double floor, double cost, const char *peer, double peer_cost,
	       double goal);

/*
 * Choose the system calls that the cost_*() functions below make: @nr once in @one_in calls, and
 * getuid() otherwise. Each gets a file's name and BENCH_MODE. Returns the bare cost of a call.
 */
double choose_work(long nr, int one_in);
int hits_expected(void);	/* how often one measurement calls @nr */

/* What is added to a call: as things are, with a perf event open, or with a probe and its event. */
double cost_of_call(struct ring *to_drain, u64 *samples);
double cost_of_event(struct perf_event_attr attr, const char *who, bool idle);
double cost_of_probe(const char *target, u64 config1, u64 period, u64 sample_type);

/* The same for a trace event: recorded by tracefs, or counted by perf behind perf's filter. */
double cost_in_tracefs(const char *system_and_name);
double cost_of_perf_filter(const char *system_and_name, const char *filter, bool passes);

/* The same for a HOOK_* of swg_bench.ko, which does nothing. */
double cost_of_empty(int hook);

/* What one turn of a LOOP_* in swg_bench.ko adds to an empty loop. */
double cost_of_loop(int loop);

struct effort {
	double work;	/* in millions of the unit, on this thread */
	long waits;
	double elapsed;	/* in the same millions, sleep included */
};

#define EFFORT_OF(...)						\
({								\
	struct effort __start = effort_since((struct effort){ });	\
								\
	__VA_ARGS__;						\
	effort_since(__start);					\
})

struct effort effort_since(struct effort before);

/* One of the functions that an idle guest does not call. The first 100 all match IDLE_GLOB. */
#define IDLE_GLOB	"__ia32_*"
const char *idle_function(int n);

/* One of 300 system calls that the kernel implements, none of which is getppid(). */
const char *unwatched_call(int n);

/* Replace all probes by @n of this kind, in one write. */
struct effort have_probes(const char *kind, const char *(*nth_target)(int n), int n);

#endif /* _BENCH_MEASURE_H */
