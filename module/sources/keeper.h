/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_KEEPER_H
#define _SWGUARD_SOURCES_KEEPER_H

#include <linux/types.h>

/* The keepers' job. @threads is the result of swguard_keeper_threads(). */
typedef void (*swguard_keeper_fn)(unsigned long threads, bool second_is_over);

/* The keepers exist while they have a user. The callers of these hold swguard_registry_mutex. */
int swguard_keeper_get(swguard_keeper_fn job);
void swguard_keeper_put(void);

void swguard_keeper_wake(void);
unsigned long swguard_keeper_threads(void);

#endif /* _SWGUARD_SOURCES_KEEPER_H */
