/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing what a probe on one system call sees at its wrapper with what the tracepoint sees. */
#ifndef _SELFTEST_CALLS_H
#define _SELFTEST_CALLS_H

#include <sys/ptrace.h>

#include "events.h"

/* Whether ftrace calls swguard from the wrapper of this call. */
bool call_is_hooked(const char *name);

/*
 * Run work() in a child, under a probe on the call @nr and a probe on "*". If @at_stop is set, the
 * child is traced, and at_stop() runs at each of its stops and returns the request that resumes it.
 *
 * Returns how many samples the first probe took. Each must have the number, arguments, address and
 * call chain of the second probe's next sample of that native call, and none may be left over.
 * Returns -1 if that is not so, or if work() does not return 0.
 */
int calls_seen_alike(long nr, int (*work)(void), int (*at_stop)(pid_t child, int status));

/* For at_stop(): change the number of the call that the child is entering. */
void call_renumber(pid_t child, long nr);

#ifdef __x86_64__
long call_32_bit(long nr);
#endif

#endif /* _SELFTEST_CALLS_H */
