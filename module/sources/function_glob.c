// SPDX-License-Identifier: GPL-2.0
/*
 * A function: glob without MODULE:, which can match every function of the kernel. ftrace matches it
 * by name, so we never learn the addresses, and the probe needs an ftrace_ops of its own.
 */

#include "borrowed/ftrace_filter.h"
#include "core/cause.h"
#include "sources/call_site.h"
#include "sources/function_glob.h"
#include "sources/livepatch.h"

struct swguard_function_glob {
	struct swguard_hook hook;
	struct ftrace_ops ops;
	const void *empty_filter;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_function_glob, hook);

#define glob_of(pointer, member)	container_of(pointer, struct swguard_function_glob, member)

static void __hit_path swguard_function_glob_hit(unsigned long ip, unsigned long parent_ip,
						 struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	if (swguard_livepatch_has_replacements() && swguard_livepatch_repeats(ip, parent_ip))
		return;
	preempt_disable_notrace();
	swguard_function_hit(glob_of(ops, ops)->hook.probe, ip, fregs);
	preempt_enable_notrace();
}

static int swguard_function_glob_set(struct swguard_function_glob *glob, bool reset)
{
	char text[SWGUARD_TARGET_MAX + 1];	/* ftrace writes to it */
	ssize_t len = strscpy(text, glob->hook.probe->target.symbol, sizeof(text));
	int err = ftrace_set_filter(&glob->ops, text, len, reset);

	return err == -EINVAL ? -ENOENT : err;
}

/*
 * If an allocation fails while ftrace_set_filter() is matching, it installs the matches that it has
 * so far, and reports success. We cannot detect a filter that is short, so we match a second time.
 */
int swguard_function_glob_match(struct swguard_hook *hook)
{
	struct swguard_function_glob *glob = glob_of(hook, hook);
	int err = swguard_function_glob_set(glob, true);

	if (!err && swguard_ftrace_filter_of(&glob->ops) == glob->empty_filter)
		return -ENOMEM;
	return err ?: swguard_function_glob_set(glob, false);
}

int swguard_function_glob_attach(struct swguard_probe *probe, const char **cause)
{
	struct swguard_function_glob *glob = swguard_hook_alloc(sizeof(*glob), probe, NULL, false);
	int err;

	if (!glob)
		return -ENOMEM;
	glob->ops.func = swguard_function_glob_hit;
	glob->ops.flags = SWGUARD_OPS_FLAGS;
	err = ftrace_set_filter(&glob->ops, NULL, 0, true);
	if (!err) {
		glob->empty_filter = swguard_ftrace_filter_of(&glob->ops);
		err = swguard_function_glob_match(&glob->hook) ?:
		      register_ftrace_function(&glob->ops);
	}
	if (!err) {
		swguard_hook_add(&glob->hook);
		return 0;
	}
	swguard_ftrace_free_filter(&glob->ops);
	kfree(glob);
	return swguard_fail(cause, err, swguard_ftrace_explain(err));
}

void swguard_function_glob_detach(struct swguard_hook *hook)
{
	unregister_ftrace_function(&glob_of(hook, hook)->ops);
	swguard_ftrace_free_filter(&glob_of(hook, hook)->ops);
}
