/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_NEXT_ARM64_H
#define _SWGUARD_SWEEP_NEXT_ARM64_H

#include <linux/ptrace.h>

unsigned long swguard_next_instruction(const struct pt_regs *regs);

#endif /* _SWGUARD_SWEEP_NEXT_ARM64_H */
