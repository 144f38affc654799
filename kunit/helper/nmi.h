/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_NMI_H
#define _SWGUARD_NMI_H

#include <linux/types.h>

/* The handler returns whether the NMI was one that it had asked for. */
int swguard_nmi_init(bool (*handler)(void));
void swguard_nmi_uninit(void);

/* With preemption off: have an NMI arrive on this CPU soon, or return false. */
bool swguard_nmi_raise(void);

#endif /* _SWGUARD_NMI_H */
