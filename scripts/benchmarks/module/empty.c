// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>

MODULE_DESCRIPTION("An empty module, whose load swguard's benchmark measures");
MODULE_LICENSE("GPL");
