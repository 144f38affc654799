/* SPDX-License-Identifier: GPL-2.0 */
/* What swguard_conform.ko does for the module of a guard. */
#ifndef _SWGUARD_CONFORM_H
#define _SWGUARD_CONFORM_H

/*
 * Does what the parameter "step" of swguard_conform.ko says, and logs the findings. @init_error is
 * what guard_init() has returned.
 */
int conform_step(int (*get)(void), void (*put)(int rctx), int init_error);

#endif /* _SWGUARD_CONFORM_H */
