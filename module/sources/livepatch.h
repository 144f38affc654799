/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_LIVEPATCH_H
#define _SWGUARD_SOURCES_LIVEPATCH_H

#include "core/hook.h"
#include "sources/caller.h"

#ifdef CONFIG_LIVEPATCH

/* The functions of live patches that have the name of a function outside those. */
extern struct list_head swguard_replacements;

#define swguard_livepatch_has_replacements()	unlikely(!list_empty(&swguard_replacements))
#define swguard_is_livepatch(mod)		is_livepatch_module(mod)

bool swguard_livepatch_repeats(unsigned long ip, unsigned long caller);

/* The callers of these two hold swguard_registry_mutex. NULL stands for every module. */
int swguard_livepatch_look(void);
void swguard_livepatch_forget(struct module *mod);

#else

#define swguard_livepatch_has_replacements()	false

static inline bool swguard_is_livepatch(struct module *mod) { return false; }
static inline int swguard_livepatch_look(void) { return 0; }
static inline void swguard_livepatch_forget(struct module *mod) { }

static inline bool swguard_livepatch_repeats(unsigned long ip, unsigned long caller)
{
	return false;
}

#endif

/* Whether the hook is at the entry of a patch's function, and its probe covers the original too. */
static inline bool swguard_livepatch_may_repeat(const struct swguard_hook *hook)
{
	const struct swguard_target *target = &hook->probe->target;

	return hook->mod && swguard_is_livepatch(hook->mod) && target->form == SWGUARD_BY_NAME &&
	       !*target->module && !target->number;
}

/* swguard_livepatch_repeats() for a kprobe at a function's entry. */
static __always_inline bool swguard_livepatch_repeats_at(struct kprobe *kprobe,
							 struct pt_regs *regs)
{
	return swguard_livepatch_repeats((unsigned long)kprobe->addr,
					 swguard_caller_at_entry(regs));
}

#endif /* _SWGUARD_SOURCES_LIVEPATCH_H */
