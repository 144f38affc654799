/* SPDX-License-Identifier: GPL-2.0 */
/* Probes with fields: hitting each kind with chosen facts, and reading a probe's trace event. */
#ifndef _SELFTEST_FACTS_H
#define _SELFTEST_FACTS_H

#include "events.h"

/* By kind. A hit's $arg1 points at a struct swg_facts, and each later $argN is N. */
extern const char * const fact_targets[NR_SOURCES];

/* Hit the source's entry of fact_targets[] once, at facts.level. */
int show(const struct source *source, struct swg_facts facts);
#define SHOW(source, ...)	show(source, (struct swg_facts){ __VA_ARGS__ })

/* Whether this kernel lets a probe have a trace event of its own. */
bool has_own_events(void);

/* Whether kprobes counts each page fault in a handler of this source as a missed hit. */
bool faults_count_as_misses(const struct source *source);

/* The path of a file of the probe's trace event; and perf's attributes for that event. */
const char *event_file(const char *probe, const char *file);
struct perf_event_attr own_event(const char *probe, u64 sample_type);

/* Whether the probe's trace event exists; and whether it is removed within a minute. */
bool own_event_exists(const char *probe);
bool own_event_goes(const char *probe);

/* Switch the probe's trace event on in tracefs, with an empty buffer. */
void trace_start(const char *probe);

/* Empty the buffer, and return its lines, each from after "EVENT: ". To be freed. */
char *trace_take(void);

/* The fields of the one line that has been traced, without the level and the address. */
const char *traced(void);

/* Take the next line off the result of trace_take(), and return its fields in the same way. */
const char *next_line(char **lines);

#endif /* _SELFTEST_FACTS_H */
