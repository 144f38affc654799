// SPDX-License-Identifier: GPL-2.0
/* A logger whose formatting code logs. Unguarded, it would overflow the stack. */

#include <linux/kernel.h>
#include <linux/module.h>
#include <swguard/swguard.h>

#include "swguard_example.h"

static struct swguard_probe *probe;

static int example_format(char *buf, const char *message, int *calls)
{
	*calls += example_log("formatting a message");
	return scnprintf(buf, SWGUARD_SCRATCH_SIZE, "cpu %d: %s", smp_processor_id(), message);
}

noinline int example_log(const char *message)
{
	int rctx = swguard_get_recursion_context();
	int calls = 1;
	char *buf;

	if (rctx < 0)
		return calls;	/* counted in the [direct] row of stats */
	buf = swguard_scratch(rctx);
	swguard_emit_held(probe, rctx, buf, example_format(buf, message, &calls));
	swguard_put_recursion_context(rctx);
	return calls;
}
EXPORT_SYMBOL_GPL(example_log);

static int __init example_init(void)
{
	int i;

	probe = swguard_probe_create("example");
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	for (i = 0; i < 100; i++)
		example_log("hello");
	return 0;
}

static void __exit example_exit(void)
{
	swguard_probe_destroy(probe);
}

module_init(example_init);
module_exit(example_exit);

MODULE_DESCRIPTION("An example of a module that emits through swguard");
MODULE_LICENSE("GPL");
