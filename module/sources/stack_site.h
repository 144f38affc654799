/* SPDX-License-Identifier: GPL-2.0 */
/* What reentry and "within" share: a return site whose calls go on a stack of open calls. */
#ifndef _SWGUARD_SOURCES_STACK_SITE_H
#define _SWGUARD_SOURCES_STACK_SITE_H

#include "sources/return_site.h"

#define swguard_open_call_of(instance)	((struct swguard_open_call *)(instance)->saved)

/* site->followed has its key and its bit. All hooks of one stack have the same two handlers. */
int swguard_stack_site_register(struct swguard_kprobe_site *site, enum swguard_task_part stack,
				kretprobe_handler_t enter, kretprobe_handler_t leave);
int swguard_stack_site_start(struct swguard_probe *probe, enum swguard_task_part stack,
			     const char **cause);
void swguard_stack_sites_detach(struct list_head *hooks, enum swguard_task_part stack);

/* In the entry handler. Returns the task's row, or NULL if the call was counted as missed. */
static __always_inline struct swguard_task_row *
swguard_stack_site_enter(struct swguard_instance *instance, enum swguard_task_part stack,
			 struct pt_regs *regs)
{
	struct swguard_kprobe_site *site = swguard_return_site_of(instance);
	struct swguard_task_row *row = swguard_task_get(stack);

	if (likely(row))
		swguard_open_call_push(&row->stacks[stack].top, swguard_open_call_of(instance),
				       &site->followed, swguard_kprobe_site_level(site, regs));
	else
		swguard_call_miss(instance->user);
	return row;
}

/*
 * In the return handler. A call is popped even if its probe has been removed. Returns the task's
 * row, or NULL if the call was never pushed or the stack is no longer in use.
 */
static __always_inline struct swguard_task_row *
swguard_stack_site_leave(struct kretprobe_instance *ri, enum swguard_task_part stack)
{
	const struct swguard_open_call *call = swguard_open_call_of(swguard_instance_of(ri));
	struct swguard_task_row *row = swguard_task_find(stack);

	swguard_call_close(ri);
	if (unlikely(!row || row->stacks[stack].top != call))
		return NULL;
	WRITE_ONCE(row->stacks[stack].top, call->outer);
	return row;
}

#endif /* _SWGUARD_SOURCES_STACK_SITE_H */
