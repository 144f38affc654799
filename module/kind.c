// SPDX-License-Identifier: GPL-2.0
/* The kinds that this kernel has, and attaching and detaching probes of any of them. */

#include <linux/string.h>

#include "kind.h"

#define KIND(name, option) {						\
	#name, IS_ENABLED(CONFIG_##option) ? &swguard_##name##_kind : NULL, \
	"the kernel was built without CONFIG_" #option			\
}

static const struct {
	const char *name;
	const struct swguard_kind *kind;
	const char *if_missing;
} kinds[] = {
	KIND(tracepoint, TRACEPOINTS),
	KIND(kprobe, KPROBES),
	KIND(kretprobe, KRETPROBES),
	KIND(syscall, FTRACE_SYSCALLS),
	KIND(sysret, FTRACE_SYSCALLS),
	KIND(function, DYNAMIC_FTRACE),
};

const struct swguard_kind *swguard_kind_find(const char *name, const char **cause)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(name, kinds[i].name))
			return kinds[i].kind ?:
			       ERR_PTR(swguard_fail(cause, -EOPNOTSUPP, kinds[i].if_missing));
	*cause = "the kinds are tracepoint, kprobe, kretprobe, syscall, sysret and function";
	return ERR_PTR(-EINVAL);
}

int swguard_kind_attach(struct swguard_probe *probe, const char **cause)
{
	int err;

	if (swguard_probe_is_created(probe))
		return 0;
	err = swguard_probe_locked_down(probe);
	if (err)
		return swguard_fail(cause, err, "the kernel is locked down");
	err = probe->kind->attach(probe, cause);
	probe->attached = !err;
	return err;
}

static u64 swguard_kind_missed_now(struct swguard_probe *probe)
{
	return probe->attached && probe->kind->missed ? probe->kind->missed(probe) : 0;
}

/* Takes a list through batch_node. A kind gets all its probes at once, and so waits once. */
void swguard_kind_detach(struct list_head *probes)
{
	struct swguard_probe *probe;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		LIST_HEAD(batch);

		list_for_each_entry(probe, probes, batch_node)
			if (probe->attached && probe->kind == kinds[i].kind)
				list_add_tail(&probe->detach_node, &batch);
		if (list_empty(&batch))
			continue;
		kinds[i].kind->detach(&batch);
		list_for_each_entry(probe, &batch, detach_node) {
			probe->missed_before += swguard_kind_missed_now(probe);
			probe->attached = false;
		}
	}
}

u64 swguard_kind_missed(struct swguard_probe *probe)
{
	return swguard_probe_total(probe, SWGUARD_MISSED) + probe->missed_before +
	       swguard_kind_missed_now(probe);
}
