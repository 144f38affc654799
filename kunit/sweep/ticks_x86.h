/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_TICKS_X86_H
#define _SWGUARD_SWEEP_TICKS_X86_H

#include <linux/types.h>

/* The first two run on the CPU whose ticks are held. The last need not follow an open. */
int swguard_ticks_open(void);
void swguard_ticks_hold(bool hold);
void swguard_ticks_close(void);

#endif /* _SWGUARD_SWEEP_TICKS_X86_H */
