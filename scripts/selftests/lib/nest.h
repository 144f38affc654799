/* SPDX-License-Identifier: GPL-2.0 */
/* Playing the scripts of swg_nest.ko, which modules/nest.c describes, and reading "reentries". */
#ifndef _SELFTEST_NEST_H
#define _SELFTEST_NEST_H

#include "sources.h"

/* Load the module, unless it is there. It stays until the program ends. */
void nest_load(void);

#define play(...)	write_file("/sys/kernel/debug/swg_nest", __VA_ARGS__)

/* Have a child play a script, and return when it sleeps at a z. */
pid_t play_until_asleep(const char *script);

/* Wake that child, and return 0 once it has played the rest. */
int play_the_rest(pid_t child);

/* The highest level at which this kernel and machine can follow a call. */
int highest_followed_level(void);

/* The rows of "reentries", without stacks, each as "PROBE FUNCTION OUTER/INNER COUNT DEPTH". */
const char *reentry_rows(void);

#endif /* _SELFTEST_NEST_H */
