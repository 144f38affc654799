/* SPDX-License-Identifier: GPL-2.0 */
/* perf events and their ring buffers. */
#ifndef _SELFTEST_EVENTS_H
#define _SELFTEST_EVENTS_H

#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>

#include "sources.h"

#define LEVEL_MASK(level)	(1ULL << (level))
#define LIVE			(1ULL << 4)
#define REFUSED			(1ULL << 5)

#define SAMPLE_BASICS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)

struct perf_event_attr counting(const char *probe, u64 config1);
struct perf_event_attr sampling(const char *probe, u64 period, u64 sample_type);
struct perf_event_attr kernel_tracepoint(const char *system_and_name);

int event_open_with(struct perf_event_attr attr, pid_t pid, int cpu, int group, int flags);
int event_open(struct perf_event_attr attr, pid_t pid, int cpu);
int event_on_self(struct perf_event_attr attr);	/* must succeed */
u64 event_count(int fd);

/* The kernel's own event for what a source's probe points at, on this task. */
int peer_open(const struct source *source, struct perf_event_attr like);

/* Have overflows raise SIGRTMIN in this process. */
void event_signal(int fd, void (*handler)(int, siginfo_t *, void *));

struct ring {
	int fd;
	u64 sample_type;
	struct perf_event_mmap_page *page;
	u64 lost;	/* as reported so far */
	u64 throttles;
	u64 torn;	/* samples whose length is not what their header says */
};

struct sample {
	u64 ip, period, value;
	u64 chain[PERF_MAX_STACK_DEPTH + PERF_MAX_CONTEXTS_PER_STACK], chain_length;
	uint32_t pid, tid, raw_size;
	struct swguard_record record;
	char after_record[8];
};

struct ring ring_map(int fd, u64 sample_type, int pages);
struct ring ring_on_self(struct perf_event_attr attr, int pages);
bool ring_next(struct ring *ring, struct sample *sample);
u64 ring_drain(struct ring *ring);
void ring_close(struct ring *ring);

#endif /* _SELFTEST_EVENTS_H */
