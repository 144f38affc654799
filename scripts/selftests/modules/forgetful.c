// SPDX-License-Identifier: GPL-2.0
/* Writing a function's name to the parameter "call" makes that function's mistake. */

#define SWGUARD_DEBUG

#include <linux/delay.h>
#include <linux/module.h>
#include <swguard/swguard.h>

static DEFINE_SWGUARD(guard);
static struct swguard_probe *probe;

/* The scheduler complains, and then resets the preempt count. The caller is bound to its CPU. */
static noinline void doze(void)
{
	schedule_timeout_uninterruptible(1);
	preempt_disable();
}

static noinline void sleeps_after_get(void)
{
	int rctx = swguard_get(&guard);

	doze();
	swguard_put(&guard, rctx);
}

/* The get is not what first disables preemption, as in the handler of a tracepoint. */
static noinline void sleeps_after_nested_get(void)
{
	int rctx;

	preempt_disable_notrace();
	rctx = swguard_get(&guard);
	preempt_enable_notrace();
	doze();
	swguard_put(&guard, rctx);
}

static noinline void sleeps_in_scope(void)
{
	SWGUARD_SCOPED(rctx, &guard);

	if (rctx >= 0)
		doze();
}

static noinline void sleeps_after_watched_get(void)
{
	int rctx = swguard_get_watched(&guard, probe);

	doze();
	swguard_put(&guard, rctx);
}

static noinline void sleeps_after_shared_get(void)
{
	int rctx = swguard_get_recursion_context();

	doze();
	swguard_put_recursion_context(rctx);
}

static noinline void allocates_after_named_get(void)
{
	int rctx = swguard_get_recursion_context_for(probe);

	might_sleep();
	swguard_put_recursion_context(rctx);
}

static noinline void gets_and_puts(void)
{
	int rctx = swguard_get(&guard);

	(swguard_put)(&guard, rctx);
}

static noinline void sleeps_after_its_put(void)
{
	preempt_disable();
	gets_and_puts();
	doze();
	preempt_enable();
}

static noinline void puts_in_scope(void)
{
	SWGUARD_SCOPED(rctx, &guard);

	swguard_put(&guard, rctx);
}

static noinline void never_puts(void)
{
	swguard_get_recursion_context_for(probe);
}

#define MISTAKE(function)	{ #function, function }

static int swg_forgetful_call(const char *name, const struct kernel_param *param)
{
	static const struct {
		const char *name;
		void (*make)(void);
	} mistakes[] = {
		MISTAKE(sleeps_after_get), MISTAKE(sleeps_after_nested_get),
		MISTAKE(sleeps_in_scope), MISTAKE(sleeps_after_watched_get),
		MISTAKE(sleeps_after_shared_get), MISTAKE(allocates_after_named_get),
		MISTAKE(sleeps_after_its_put), MISTAKE(puts_in_scope), MISTAKE(never_puts),
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(mistakes); i++) {
		if (sysfs_streq(name, mistakes[i].name)) {
			mistakes[i].make();
			return 0;
		}
	}
	return -EINVAL;
}

module_param_call(call, swg_forgetful_call, NULL, NULL, 0200);

static int __init swg_forgetful_init(void)
{
	probe = swguard_probe_create("forgetful");
	return PTR_ERR_OR_ZERO(probe);
}

static void __exit swg_forgetful_exit(void)
{
	swguard_probe_destroy(probe);
}

module_init(swg_forgetful_init);
module_exit(swg_forgetful_exit);

MODULE_DESCRIPTION("A module that misuses its holds, for swguard's selftests");
MODULE_LICENSE("GPL");
