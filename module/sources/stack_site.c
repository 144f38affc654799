// SPDX-License-Identifier: GPL-2.0

#include "core/earlier_calls.h"
#include "sources/stack_site.h"
#include "sources/task_hooks.h"

int swguard_stack_site_register(struct swguard_kprobe_site *site, enum swguard_task_part stack,
				kretprobe_handler_t enter, kretprobe_handler_t leave)
{
	const struct kretprobe model = {
		.entry_handler = enter,
		.handler = leave,
		.data_size = sizeof(struct swguard_instance) + sizeof(struct swguard_open_call),
	};
	int err = swguard_task_part_get(stack);

	if (err)
		return err;
	err = swguard_return_site_register(site, &model);
	if (err)
		swguard_task_part_put(stack);
	else
		swguard_earlier_calls_add(stack, &site->followed);
	return err;
}

int swguard_stack_site_start(struct swguard_probe *probe, enum swguard_task_part stack,
			     const char **cause)
{
	int err = swguard_kprobe_site_start(probe, cause);

	if (!err && !list_empty(&probe->hooks))
		swguard_earlier_calls_doubt(stack);
	return err;
}

/* Once the pools have gone, calls return without being popped. So the stack has to go first. */
void swguard_stack_sites_detach(struct list_head *hooks, enum swguard_task_part stack)
{
	struct swguard_kprobe_site *site;

	list_for_each_entry(site, hooks, hook.node)
		swguard_earlier_calls_remove(&site->followed);
	swguard_return_sites_stop(hooks);
	list_for_each_entry(site, hooks, hook.node)
		swguard_task_part_put(stack);
	swguard_return_sites_release(hooks);
}
