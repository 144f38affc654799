/* SPDX-License-Identifier: GPL-2.0 */
/* What reentry and "within" share: a return site whose calls go on a stack of open calls. */
#ifndef _SWGUARD_SOURCES_STACK_SITE_H
#define _SWGUARD_SOURCES_STACK_SITE_H

#include "core/open_calls.h"
#include "sources/return_site.h"
#include "sources/task_hooks.h"

#define swguard_open_call_of(instance)	((struct swguard_open_call *)(instance)->saved)

/* All hooks of one stack must have the same two handlers, and so share one set of pools. */
static inline int swguard_stack_site_register(struct swguard_kprobe_site *site,
					      enum swguard_task_word stack,
					      kretprobe_handler_t enter, kretprobe_handler_t leave)
{
	const struct kretprobe model = {
		.entry_handler = enter,
		.handler = leave,
		.data_size = sizeof(struct swguard_instance) + sizeof(struct swguard_open_call),
	};
	int err = swguard_task_word_get(stack);

	if (err)
		return err;
	err = swguard_return_site_register(site, &model);
	if (err)
		swguard_task_word_put(stack);
	return err;
}

/* Once the pools have gone, calls return without being popped. So the stack has to go first. */
static inline void swguard_stack_sites_detach(struct list_head *hooks, enum swguard_task_word stack)
{
	struct list_head *each;

	swguard_return_sites_stop(hooks);
	list_for_each(each, hooks)
		swguard_task_word_put(stack);
	swguard_return_sites_release(hooks);
}

/* In the entry handler. Returns false if the call has been counted as missed instead. */
static __always_inline bool swguard_stack_site_enter(struct swguard_instance *instance,
						     enum swguard_task_word stack, u32 key,
						     struct pt_regs *regs)
{
	int level = swguard_kprobe_site_level(swguard_return_site_of(instance), regs);

	if (likely(swguard_open_call_push(stack, swguard_open_call_of(instance), key, level)))
		return true;
	swguard_call_miss(instance->user);
	return false;
}

/* The return handler. A call is popped even if its probe has been removed. */
static __always_inline int swguard_stack_site_leave(struct kretprobe_instance *ri,
						    enum swguard_task_word stack)
{
	swguard_call_close(ri);
	swguard_open_call_pop(stack, swguard_open_call_of(swguard_instance_of(ri)));
	return 0;
}

#endif /* _SWGUARD_SOURCES_STACK_SITE_H */
