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

/* What one getppid() costs as things are, with a perf event open, or with a probe and its event. */
double cost_of_call(struct ring *to_drain, u64 *samples);
double cost_of_event(struct perf_event_attr attr, const char *who, bool idle);
double cost_of_probe(const char *target, u64 config1, u64 period, u64 sample_type);

/* What one turn of a LOOP_* in swg_bench.ko costs. */
double cost_of_loop(int loop);

#endif /* _BENCH_MEASURE_H */
