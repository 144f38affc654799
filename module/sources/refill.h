/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_REFILL_H
#define _SWGUARD_SOURCES_REFILL_H

#include <linux/types.h>

/* The threads' job. @threads is the result of swguard_refill_threads(). */
typedef void (*swguard_refill_fn)(unsigned long threads, bool second_is_over);

/* The threads exist while they have a user. The callers of these hold swguard_registry_mutex. */
int swguard_refill_get(swguard_refill_fn job);
void swguard_refill_put(void);

void swguard_refill_wake(void);
unsigned long swguard_refill_threads(void);

#endif /* _SWGUARD_SOURCES_REFILL_H */
