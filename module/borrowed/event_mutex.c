// SPDX-License-Identifier: GPL-2.0
/*
 * Running a function under event_mutex, which trace_add_event_call() and trace_remove_event_call()
 * need, and which is not exported. We begin to open a perf event on a trace event of ours, run the
 * function in that event's perf_perm callback, and then refuse the perf event.
 *
 * Assumes: perf_trace_init() calls perf_perm under event_mutex, and afterwards does not go on
 *   walking the list of events, which the function may have changed.
 * If not: adding or removing a probe with fields races with other users of that list.
 * Test: events_come_and_go_while_others_use_and_list_them, of own_events, with lockdep.
 */

#include <linux/perf_event.h>

#include "borrowed/event_mutex.h"

/* The call that is under way. Callers are serialised by swguard_registry_mutex. */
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

/*
 * Returns the result of @fn(@data), or an errno if @fn could not be called. @call has been added,
 * and has our perf_perm. @fn may remove that event, but must not free it.
 */
int swguard_event_mutex_run(struct trace_event_call *call, int (*fn)(void *data), void *data)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = call->event.type,
	};
	struct perf_event *refused;

	request.fn = fn;
	request.data = data;
	WRITE_ONCE(request.task, current);
	refused = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	WRITE_ONCE(request.task, NULL);
	return refused == ERR_PTR(-ECANCELED) ? request.result : PTR_ERR(refused);
}
