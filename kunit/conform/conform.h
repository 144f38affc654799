/* SPDX-License-Identifier: GPL-2.0 */
/* Ends a file in guards/: makes a module that judges that guard by one rule as it loads. */
#ifndef _SWGUARD_CONFORM_H
#define _SWGUARD_CONFORM_H

#include <linux/module.h>

#include "../contract.h"

/*
 * Logs the verdict. A NULL guard is one that this kernel gives no way to reach. The rules of
 * contract.h are numbered first, and then those of motion.h. @broken says that the guard has broken
 * an earlier rule, and so cannot be judged in motion.
 */
int conform_judge(const struct contract_guard *guard, unsigned int rule, bool broken);

/* One load for each rule, so that a guard which one rule has jammed starts the next afresh. */
#define CONFORM_MODULE(guard)							\
static unsigned int conform_rule;						\
module_param(conform_rule, uint, 0);						\
static bool conform_broken;							\
module_param(conform_broken, bool, 0);						\
										\
static int __init conform_init(void)						\
{										\
	return conform_judge(guard, conform_rule, conform_broken);		\
}										\
module_init(conform_init);							\
										\
static void __exit conform_exit(void)						\
{										\
}										\
module_exit(conform_exit);							\
										\
MODULE_DESCRIPTION("A guard under judgement");					\
MODULE_LICENSE("GPL")

#endif /* _SWGUARD_CONFORM_H */
