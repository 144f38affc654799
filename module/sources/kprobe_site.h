/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_KPROBE_SITE_H
#define _SWGUARD_SOURCES_KPROBE_SITE_H

#include "core/probe.h"

/* How many k(ret)probes share a grace period. More would keep a killed writer waiting. */
#define SWGUARD_KPROBE_BATCH	64

/* Register the hook's k(ret)probe at addr, disabled. Returns its kprobe, or an ERR_PTR(). */
typedef struct kprobe *(*swguard_kprobe_register)(struct swguard_hook *hook, unsigned long addr);

/* The start of a kprobe's hook, and of a kretprobe's. */
struct swguard_kprobe_site {
	struct swguard_hook hook;
	bool on_ftrace;		/* ftrace calls the handler, and there is no breakpoint */
};

int swguard_kprobe_site_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_kprobe_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register enrol, const char **cause);

/* For hooks that have been unregistered. */
void swguard_kprobe_site_release(struct list_head *hooks);

#endif /* _SWGUARD_SOURCES_KPROBE_SITE_H */
