/* SPDX-License-Identifier: GPL-2.0 */
/* swguard's files, and one source of hits for each kind of probe. */
#ifndef _SELFTEST_SOURCES_H
#define _SELFTEST_SOURCES_H

#include <swguard/record.h>

#include "system.h"
#include "target_abi.h"

#define PROBES		"/sys/kernel/debug/swguard/probes"
#define ERROR_LOG	"/sys/kernel/debug/swguard/error_log"
#define STATS		"/sys/kernel/debug/swguard/stats"
#define RECURSIONS	"/sys/kernel/debug/swguard/recursions"
#define REENTRIES	"/sys/kernel/debug/swguard/reentries"
#define TARGET		"/sys/kernel/debug/swg_target"
#define PMU		"/sys/bus/event_source/devices/swguard"
#define TRACING		"/sys/kernel/tracing"
#define FTRACE_ENABLED	"/proc/sys/kernel/ftrace_enabled"

enum { TASK, SOFTIRQ, HARDIRQ, NMI, NR_LEVELS };
extern const char * const level_names[NR_LEVELS];

#define probes(...)	write_file(PROBES, __VA_ARGS__)

struct stats {
	u64 level[NR_LEVELS], refused, missed, unsampled, filtered;
	u64 admitted;
};

struct stats stats(const char *name);
struct stats stats_since(const char *name, struct stats before);
bool stats_parse(const char *line, struct stats *row);

/* The counts in recursions of the probes that begin so, and those in stats of all. */
u64 recursions_total(const char *refused);
u64 refused_total(void);

struct source {
	const char *name;
	const char *target;	/* NULL for the client's */
	int kind;		/* SWGUARD_KIND_* */
	int levels;		/* it can be hit at this many, from task level up */
};

#define NR_SOURCES	7
extern struct source sources[NR_SOURCES];	/* by kind */
#define CLIENT		(&sources[SWGUARD_KIND_CREATED])

#define for_each_source(source) \
	for (const struct source *source = sources; source < sources + NR_SOURCES; source++)

const char *source_unavailable(const struct source *source);	/* why, or NULL */

bool tracepoint_is_in_reach(const char *name);	/* under kCFI, only if ftrace has its stub */

/* The innermost function that the kernel calls an irq_work from. The modules must be loaded. */
const char *irq_work_runner(void);

/* Load what is not loaded; and have every source's probe, or none. */
void modules_load(void);
void modules_unload(void);
void sources_add(void);
void probes_reset(void);

/* Hit a source on this CPU. Firing the target hits all but the system calls at once. */
int hit(const struct source *source, int level, int count);
int fire(struct swg_fire request);
#define FIRE(...)	fire((struct swg_fire){ __VA_ARGS__ })
int target_ioctl(unsigned long command, void *arg);
struct swg_totals totals(void);
u64 fired_total(void);

/* A timer on this CPU, slow enough for an emulator, that fires at hardirq and NMI level. */
void noise_start(void);
void noise_stop(void);

bool data_is_whole(const struct swguard_record *record);

#endif /* _SELFTEST_SOURCES_H */
