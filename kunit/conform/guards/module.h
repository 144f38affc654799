/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ends a file that defines guard_get() and guard_put(), and perhaps guard_init() and guard_exit().
 * The module takes one step as it loads, so that a guard which one rule has jammed starts the next
 * afresh.
 */
#ifndef _SWGUARD_CONFORM_MODULE_H
#define _SWGUARD_CONFORM_MODULE_H

#include <linux/module.h>

#include "../conform.h"

/* The compiler rejects a definition of another type. */
int guard_init(void);
void guard_exit(void);

/* Each is NULL if the file lacks it. Unlike a weak symbol, this allows a static function. */
static int conform_guard_init(void) __attribute__((__weakref__("guard_init")));
static void conform_guard_exit(void) __attribute__((__weakref__("guard_exit")));

/* Code would load those addresses from a GOT, which an arm64 module cannot have. */
static initcall_t conform_init_call __initdata = conform_guard_init;
static exitcall_t conform_exit_call __exitdata = conform_guard_exit;

static int conform_init_error;

static int __init conform_init(void)
{
	initcall_t init = READ_ONCE(conform_init_call);

	conform_init_error = init ? init() : 0;
	return conform_step(guard_get, guard_put, conform_init_error);
}
module_init(conform_init);

static void __exit conform_exit(void)
{
	exitcall_t exit = READ_ONCE(conform_exit_call);

	if (exit && !conform_init_error)
		exit();
}
module_exit(conform_exit);

MODULE_DESCRIPTION("A guard under judgement");
MODULE_LICENSE("GPL");

#endif /* _SWGUARD_CONFORM_MODULE_H */
