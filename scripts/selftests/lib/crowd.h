/* SPDX-License-Identifier: GPL-2.0 */
/* Up to 4,000 threads that sleep in swg_sleeper(), each so many calls deep. */
#ifndef _SELFTEST_CROWD_H
#define _SELFTEST_CROWD_H

#include "sources.h"

/* Make threads that wait at a gate. */
void crowd_gather(int count, long depth);

/* Put the crowd on one CPU, whose keeper then cannot run until the crowd sleeps. */
void crowd_outrank_the_keeper(void);

/* Let them all go at once, and return when all are asleep. */
void crowd_enter(void);
void crowd_leave(void);

#endif /* _SELFTEST_CROWD_H */
