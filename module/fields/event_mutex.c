// SPDX-License-Identifier: GPL-2.0
/*
 * Running a function under the tracing core's event_mutex.
 *
 * trace_add_event_call() and trace_remove_event_call() are exported, but their caller has to hold
 * event_mutex, which is not. Without the mutex they race with every walk of the list of events.
 *
 * perf_trace_init() holds the mutex while it asks a trace event's perf_perm callback whether a
 * perf event may be opened. So we begin to open a perf event on a trace event of ours, do our work
 * in that callback, and refuse the perf event. Nothing is enabled, and no user can tell.
 * perf_trace_init() walks no further after the callback, which may therefore change the list.
 */

#include <linux/perf_event.h>

#include "core/registry.h"
#include "fields/event_mutex.h"

/* The call that is under way. swguard_registry_mutex allows only one. */
static struct {
	struct task_struct *task;
	int (*fn)(void *data);
	void *data;
	int result;
} request;

int swguard_event_mutex_perm(struct trace_event_call *call, struct perf_event *event)
{
	if (READ_ONCE(request.task) != current)
		return 0;
	request.result = request.fn(request.data);
	return -ECANCELED;
}

/**
 * swguard_event_mutex_run() - call a function with event_mutex held
 * @call: a trace event that has been added, and whose perf_perm callback is ours. @fn may remove
 *        the event, but must not free it.
 * @fn: the function
 * @data: its argument
 *
 * Return: What @fn returned; or an errno, such as -ENOMEM, if @fn could not be called.
 */
int swguard_event_mutex_run(struct trace_event_call *call, int (*fn)(void *data), void *data)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = call->event.type,
	};
	struct perf_event *refused;

	lockdep_assert_held(&swguard_registry_mutex);
	request.fn = fn;
	request.data = data;
	WRITE_ONCE(request.task, current);
	refused = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	WRITE_ONCE(request.task, NULL);
	return refused == ERR_PTR(-ECANCELED) ? request.result : PTR_ERR(refused);
}
