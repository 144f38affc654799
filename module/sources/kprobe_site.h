/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_KPROBE_SITE_H
#define _SWGUARD_SOURCES_KPROBE_SITE_H

#include <linux/kprobes.h>

#include "core/hook.h"

/*
 * How many k(ret)probes are unregistered in one call, and so share a grace period. The call
 * cannot be killed, and its array of pointers is on the stack, so the batch is kept small.
 */
#define SWGUARD_KPROBE_BATCH	64

/* Register the hook's k(ret)probe at addr, disabled. Returns its kprobe, or an ERR_PTR(). */
typedef struct kprobe *(*swguard_kprobe_register_fn)(struct swguard_hook *hook, unsigned long addr);

/**
 * struct swguard_kprobe_site - what the hooks of kprobes and kretprobes have in common
 * @hook: the hook
 * @on_ftrace: the kprobe runs from ftrace's call site, and not from a breakpoint
 */
struct swguard_kprobe_site {
	struct swguard_hook hook;
	bool on_ftrace;
};

int swguard_kprobe_site_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_kprobe_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register_fn register_at, const char **cause);

/* Undo the rest of swguard_kprobe_site_attach(), for hooks that the kind has unregistered. */
void swguard_kprobe_site_release(struct list_head *hooks);

#endif /* _SWGUARD_SOURCES_KPROBE_SITE_H */
