/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_TYPES_NEAREST_H
#define _SWGUARD_TYPES_NEAREST_H

#include "types/btf.h"

#define SWGUARD_NEAREST_MAX	3

/* The names that are most like an unknown one, of all that have been offered. Begin with zeroes. */
struct swguard_nearest {
	struct swguard_name unknown;
	unsigned int count;
	struct {
		const char *name;
		unsigned int distance;
	} best[SWGUARD_NEAREST_MAX + 1];
};

/* @nearest may be NULL. @name has to last until the call below. */
void swguard_nearest_offer(struct swguard_nearest *nearest, const char *name);

/* Returns @cause, followed by the nearest names if there are any. @nearest may be NULL. */
const char *swguard_nearest_append(const struct swguard_nearest *nearest, const char *cause);

#endif /* _SWGUARD_TYPES_NEAREST_H */
