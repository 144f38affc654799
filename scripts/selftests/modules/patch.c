// SPDX-License-Identifier: GPL-2.0
/*
 * A live patch whose new function has the name of the old one. Writing N to the parameter "call"
 * has the patch itself call that function N times. With "recurse", the function calls itself once.
 */

#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/seq_file.h>

static bool recurse;
module_param(recurse, bool, 0200);

static int cmdline_proc_show(struct seq_file *m, void *unused);

/* Called through a pointer, so that the compiler neither clones nor drops the call. */
static int (*show)(struct seq_file *m, void *unused) = cmdline_proc_show;

static noinline int cmdline_proc_show(struct seq_file *m, void *unused)
{
	if (m && recurse)
		READ_ONCE(show)(NULL, NULL);
	if (m)
		seq_puts(m, "patched\n");
	return 0;
}

static int swg_patch_call(const char *text, const struct kernel_param *unused)
{
	int n, err = kstrtoint(text, 0, &n);

	while (!err && n--)
		READ_ONCE(show)(NULL, NULL);
	return err;
}

module_param_call(call, swg_patch_call, NULL, NULL, 0200);

static struct klp_func functions[] = {
	{ .old_name = "cmdline_proc_show", .new_func = cmdline_proc_show },
	{ }
};

static struct klp_object objects[] = { { .funcs = functions }, { } };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init swg_patch_init(void)
{
	return klp_enable_patch(&patch);
}

static void __exit swg_patch_exit(void)
{
}

module_init(swg_patch_init);
module_exit(swg_patch_exit);

MODULE_INFO(livepatch, "Y");
MODULE_DESCRIPTION("A live patch, for swguard's selftests");
MODULE_LICENSE("GPL");
