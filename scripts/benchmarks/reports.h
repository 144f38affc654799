/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the benchmark. Each prints one table of docs/performance.md. */
#ifndef _BENCH_REPORTS_H
#define _BENCH_REPORTS_H

void report_setup(void);
void report_costs(void);
void report_calls(void);
void report_fields(void);
void report_names(void);
void report_reentry(void);
void report_growth(void);
void report_switches(void);
void report_stats(void);
void report_kept(void);
void report_cpus(void);
void report_memory(void);
void report_sweeps(void);
void report_races(void);

/* This one loads swguard, to see how much memory that takes, and so has to run first. */
void report_load(void);

#endif /* _BENCH_REPORTS_H */
