// SPDX-License-Identifier: GPL-2.0
/* Warns as it loads, or with crash=1 takes the kernel down. */

#include <linux/module.h>

static bool crash;
module_param(crash, bool, 0);

static int __init unwell_init(void)
{
	if (crash)
		panic("asked to");
	WARN_ON(!crash);
	return 0;
}
module_init(unwell_init);

MODULE_DESCRIPTION("Makes a kernel unwell, for the tests of scripts/run");
MODULE_LICENSE("GPL");
