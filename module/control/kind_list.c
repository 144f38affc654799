// SPDX-License-Identifier: GPL-2.0
/* The kinds that a line can name, and the kernel option that each needs. */

#include <linux/string.h>

#include "control/kind_list.h"
#include "core/cause.h"
#include "sources/kinds.h"

/* Without the option the kind's file is not built, and the compiler drops the reference to it. */
#define KIND(name, option) {						\
	#name, IS_ENABLED(CONFIG_##option) ? &swguard_##name##_kind : NULL, \
	"the kernel was built without CONFIG_" #option			\
}

#define KINDS "the kinds are tracepoint, kprobe, kretprobe, syscall, sysret, function and reentry"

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
	{ "reentry", SWGUARD_HAS_OPEN_CALLS ? &swguard_reentry_kind : NULL, SWGUARD_NO_OPEN_CALLS },
};

const struct swguard_kind *swguard_kind_list_find(const char *name, const char **cause)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(name, kinds[i].name))
			return kinds[i].kind ?:
			       ERR_PTR(swguard_fail(cause, -EOPNOTSUPP, kinds[i].if_missing));
	*cause = KINDS;
	return ERR_PTR(-EINVAL);
}
