/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SELFTEST_BENCH_H
#define _SELFTEST_BENCH_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "module/bench_abi.h"
#include "events.h"

extern const char *unit;	/* of every cost */
extern int bench_fd;

/* Goals are in instructions. A miss fails the run only where those are what we measure. */
const char *judge(bool met);
void require(bool counted, const char *who);

/* What one more getppid(), or turn of a loop in the kernel, costs. */
#define BATCH		1000
#define BATCHES		30
double cost_of_call(struct ring *to_drain, u64 *samples);
double cost_of_loop(int loop);
double cost_of_probe(const char *target, u64 config1, u64 period, u64 sample_type);

struct bpf_program *peer_program(const char *name);
u64 peer_hits(void);

void report_costs(void);
void report_growth(void);
void report_kept(void);
void report_cpus(void);
void report_load(void);

#endif /* _SELFTEST_BENCH_H */
