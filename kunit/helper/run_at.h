/* SPDX-License-Identifier: GPL-2.0 */
/* What swguard_kunit.ko exports to our own modules alone, beside <swguard/kunit.h>. */
#ifndef _SWGUARD_RUN_AT_H
#define _SWGUARD_RUN_AT_H

#include <swguard/kunit.h>

/* Run @fn in a real NMI, from an exception that swguard_run_at() would take for one already. */
int __swguard_run_nmi(void (*fn)(void *), void *arg);

#endif /* _SWGUARD_RUN_AT_H */
