/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_CHECKERS_H
#define _SWGUARD_SWEEP_CHECKERS_H

#include <linux/types.h>

/* From a stop of the subject, at the first instruction of a function. */
bool swguard_is_checker(unsigned long ip);

#endif /* _SWGUARD_SWEEP_CHECKERS_H */
