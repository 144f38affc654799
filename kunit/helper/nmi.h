/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_NMI_H
#define _SWGUARD_NMI_H

#include <linux/ptrace.h>

/* The handler returns whether the NMI was one that it had asked for. */
int swguard_nmi_init(bool (*handler)(struct pt_regs *regs));
void swguard_nmi_uninit(void);

/* Whether swguard_nmi_raise() takes any CPU but the caller's. */
#define SWGUARD_NMI_REACHES_OTHERS	IS_ENABLED(CONFIG_X86_LOCAL_APIC)

/* With interrupts off: have an NMI arrive on a CPU soon, or return false. */
bool swguard_nmi_raise(unsigned int cpu);

#endif /* _SWGUARD_NMI_H */
