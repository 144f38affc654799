// SPDX-License-Identifier: GPL-2.0
/* function:GLOB, with the guard in place of ftrace's own recursion check. */

#include <linux/ctype.h>

#include "emit.h"
#include "kind.h"

struct swguard_function {
	struct swguard_probe probe;
	struct ftrace_ops ops;
};

#define ops_of(p)	(&container_of(p, struct swguard_function, probe)->ops)

static void __hit_path swguard_function_hit(unsigned long ip, unsigned long parent_ip,
					    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct swguard_probe *probe = &container_of(ops, struct swguard_function, ops)->probe;

	if (unlikely(!swguard_ftrace_rcu_watching())) {
		/* Listeners rely on RCU. Such code cannot be preempted. */
		swguard_probe_count(probe, SWGUARD_MISSED);
		return;
	}
	/* The registers lie in ftrace's frame, so a call chain starts above that too. */
	swguard_emit_hit(probe, fregs, 0, ip,
			 SWGUARD_FTRACE_HAS_ARGS ? (unsigned long)fregs : swguard_frame());
}

static void __hit_path swguard_function_fill(struct swguard_record *record,
					     const struct swguard_hit *hit)
{
	int i;

	for (i = 0; i < SWGUARD_RECORD_ARGS; i++)
		record->args[i] = swguard_ftrace_argument((struct ftrace_regs *)hit->context, i);
}

/* ftrace would take a leading ! for "all but these", and a leading digit for an index. */
static int swguard_function_parse(struct swguard_target *target, char *text, const char **cause)
{
	const char *c = text;

	while (*c && (isalnum(*c) || strchr("_.$*?[]!-", *c)))
		c++;
	if (*c || text[0] == '!' || isdigit(text[0]))
		return swguard_fail(cause, -EINVAL,
				    "the target is not a function's name, or a glob");
	target->symbol = text;
	return 0;
}

/* If nothing matches, the old filter stays. An empty one would mean every function. */
static int swguard_function_match(struct swguard_probe *probe)
{
	char glob[SWGUARD_LINE_MAX + 1];	/* ftrace writes to it */
	ssize_t len = strscpy(glob, probe->target.symbol, sizeof(glob));

	return ftrace_set_filter(ops_of(probe), glob, len, true);
}

static int swguard_function_attach(struct swguard_probe *probe, const char **cause)
{
	struct ftrace_ops *ops = ops_of(probe);
	int err;

	*ops = (struct ftrace_ops){ .func = swguard_function_hit, .flags = SWGUARD_FTRACE_FLAGS };
	err = swguard_function_match(probe);
	if (err == -EINVAL)
		return swguard_fail(cause, -ENOENT, "no function that ftrace can trace matches");
	err = err ?: register_ftrace_function(ops);
	if (!err)
		return 0;
	swguard_ftrace_free_filter(ops);
	return swguard_fail(cause, err, "ftrace cannot trace this now");
}

/* ftrace has no call for a batch, and waits for each probe's trampoline to empty. */
static void swguard_function_detach(struct list_head *probes)
{
	struct swguard_probe *probe;

	list_for_each_entry(probe, probes, detach_node) {
		unregister_ftrace_function(ops_of(probe));
		swguard_ftrace_free_filter(ops_of(probe));
	}
}

const struct swguard_kind swguard_function_kind = {
	.name = "function",
	.record_kind = SWGUARD_KIND_FUNCTION,
	.lockdown = LOCKDOWN_TRACEFS,
	.probe_size = sizeof(struct swguard_function),
	.parse = swguard_function_parse,
	.attach = swguard_function_attach,
	.detach = swguard_function_detach,
	.rematch = swguard_function_match,
	.payload_size = sizeof_field(struct swguard_record, args),
	.fill = SWGUARD_FTRACE_HAS_ARGS ? swguard_function_fill : NULL,
};
