/* SPDX-License-Identifier: GPL-2.0 */
/* The guest: files, modules, CPUs and the kernel's log. */
#ifndef _SELFTEST_SYSTEM_H
#define _SELFTEST_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define __packed	__attribute__((packed))
#define __printf(a, b)	__attribute__((format(printf, a, b)))

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif

typedef unsigned long long u64;

/* For what a test only builds on: end the process, saying where, if it is negative. */
#define must(expression)	must_at(expression, #expression, __FILE__, __LINE__)
long must_at(long value, const char *text, const char *file, int line);

/* Functions that can fail return a negative errno. */
__printf(1, 2) char *text(const char *fmt, ...);	/* lasts for a few more calls */
__printf(2, 3) int write_file(const char *path, const char *fmt, ...);
char *read_file(const char *path);			/* to be freed; NULL on failure */
long read_number(const char *path);
bool file_has(const char *path, const char *wanted);
int occurrences(const char *haystack, const char *needle);
bool config_has(const char *option);
bool has_kcfi(void);
bool kernel_lacks(const char *feature);	/* by the compile probe TRY_feature */
u64 symbol_find(const char *name);	/* 0 if there is none */
u64 symbol_address(const char *name);	/* must be there */
u64 now_ns(void);

/* Whether the kernel may turn the breakpoint of a kprobe into a jump, if it ever does. */
void optimise_kprobes(bool on);

int load(const char *module, const char *parameters);
int unload(const char *module);

int nr_cpus(void);	/* present ones */
int pin(int cpu);
void pin_amid_hotplug(int cpu);	/* does nothing if the CPU is down, coming or going */
int set_online(int cpu, bool online);

/* Runs fn in a child process. reap() returns what it returned, or -1 if it died. */
pid_t spawn(int (*fn)(void *arg), void *arg);
int reap(pid_t child) __attribute__((warn_unused_result));
bool has_ended(pid_t child);		/* without waiting; it must have succeeded */
bool kill_and_reap(pid_t child);	/* false if it had failed before that */

void log_clear(void);
const char *log_text(void);

/* Whether kmemleak, which must be on, finds nothing that can be ours. It prints all finds. */
bool no_leaks(void);

/* Mounts a fresh hierarchy of this version on CGROUP, in place of any other. */
#define CGROUP	"/sys/fs/cgroup"
void cgroup_mount(int version);
int cgroup_open(const char *path);	/* below CGROUP; creates it */
int cgroup_enter(const char *path);

#endif /* _SELFTEST_SYSTEM_H */
