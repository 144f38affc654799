/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_THROTTLE_H
#define _SWGUARD_THROTTLE_H

#include <linux/types.h>

/* One sampling event's; starts as all zeroes. */
struct swguard_throttle {
	unsigned long samples;
	struct swguard_pulse *pulse;	/* the CPU that we asked for a sign of life */
	unsigned long beats;		/* how many it had given by then */
	u64 asked_at;
	u64 last_time;			/* the clock, when it last moved */
	unsigned long samples_then;
	u64 rest_until;
};

bool swguard_throttle_allows(struct swguard_throttle *throttle);
void swguard_throttle_init(void);
void swguard_throttle_uninit(void);

#endif /* _SWGUARD_THROTTLE_H */
