/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_MEASURE_H
#define _SWGUARD_MEASURE_H

#include "../contract/holds.h"

/*
 * Process context. Sets the design of @guard to the one that is nearest to what it does at rest. On
 * entry, only "no_nmi" may be set there.
 */
int measure_design(struct contract_guard *guard);

/* Process context. Just the refusal that the above begins with, in which the guard may warn. */
int measure_first_refusal(struct contract_guard *guard);

#endif /* _SWGUARD_MEASURE_H */
