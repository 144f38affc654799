/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names and types of a system call's arguments. BTF has only the wrapper's one argument.
 *
 * Assumes: the data of the trace event syscalls:sys_enter_CALL is a struct syscall_metadata, which
 *   is never freed.
 * If not: a syscall: probe with fields crashes, or its names are refused.
 * Test: names.
 */
#ifndef _SWGUARD_BORROWED_SYSCALL_METADATA_H
#define _SWGUARD_BORROWED_SYSCALL_METADATA_H

#include <linux/trace_events.h>
#include <trace/syscall.h>

#include "features.h"

/* Returns NULL if there is no such event. Takes event_mutex. */
static inline const struct syscall_metadata *swguard_syscall_metadata(const char *event)
{
	const struct syscall_metadata *metadata = NULL;
#ifdef HAVE_GET_EVENT_FILE
	struct trace_event_file *file = trace_get_event_file(NULL, "syscalls", event);

	if (!IS_ERR(file)) {
		metadata = file->event_call->data;
		trace_put_event_file(file);
	}
#endif
	return metadata;
}

#endif /* _SWGUARD_BORROWED_SYSCALL_METADATA_H */
