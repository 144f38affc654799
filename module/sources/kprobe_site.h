/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_KPROBE_SITE_H
#define _SWGUARD_SOURCES_KPROBE_SITE_H

#include "borrowed/breakpoint_level.h"
#include "compat/kprobes.h"
#include "core/hook.h"
#include "core/open_calls.h"
#include "sources/hazard.h"

/*
 * How many k(ret)probes are unregistered in one call, and so share a grace period. The call cannot
 * be killed, and its array of pointers is on the stack, so the batch is kept small.
 */
#define SWGUARD_KPROBE_BATCH	64

/* The hook of a kprobe, or of a kind that hooks returns. */
struct swguard_kprobe_site {
	struct swguard_hook hook;
	bool on_ftrace;			/* runs from ftrace's call site, not a breakpoint */
	struct swguard_needs needs;	/* for a kretprobe, what its instances have room for */
	struct kprobe kprobe;		/* to hook returns, at the function's entry */
	struct swguard_pool_user *user;	/* to hook returns */
	struct swguard_followed followed;	/* the function; all of it for a stack site */
	struct swguard_reentry_log *log;	/* for a reentry probe */
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_kprobe_site, hook);

/* Give the site's kprobe, which has its address and is disabled, a handler, and register it. */
typedef int (*swguard_kprobe_register_fn)(struct swguard_kprobe_site *site);

static __always_inline bool swguard_kprobe_may_be_nmi(struct kprobe *kprobe)
{
	return SWGUARD_BREAKPOINT_IS_NMI && !kprobe_ftrace(kprobe);
}

/* In the kprobe's handler: the level of the probed code. */
static __always_inline int swguard_kprobe_site_level(struct swguard_kprobe_site *site,
						     struct pt_regs *regs)
{
	return unlikely(in_nmi()) && swguard_kprobe_may_be_nmi(&site->kprobe) ?
	       swguard_breakpoint_level(regs) : __swguard_level();
}

/* The two steps of attaching at one place. The first completes @place, and refuses with -EINVAL. */
int swguard_kprobe_site_judge(struct swguard_kprobe_place *place, unsigned long offset,
			      const char **cause);
int swguard_kprobe_site_add(struct swguard_probe *probe, const struct swguard_kprobe_place *place,
			    unsigned long addr, swguard_kprobe_register_fn register_site,
			    const char **cause);

/* The operations of a kind. */
int swguard_kprobe_site_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_kprobe_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register_fn register_site, const char **cause);
int swguard_kprobe_site_start(struct swguard_probe *probe, const char **cause);
void swguard_kprobe_site_detach(struct list_head *hooks);
u64 swguard_kprobe_site_missed(struct swguard_hook *hook);
int swguard_kprobe_site_each_callee(const struct swguard_target *target, struct module *only,
				    swguard_callee_visitor visit, void *data);

#endif /* _SWGUARD_SOURCES_KPROBE_SITE_H */
