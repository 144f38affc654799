/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_TRACE_FORMAT_H
#define _SWGUARD_TRACE_FORMAT_H

#include <linux/trace_events.h>

#include "fields/fields.h"

int swguard_format_define(struct trace_event_call *call, const struct swguard_fields *fields);
size_t swguard_format_describe(char *print_fmt, size_t size, const struct swguard_fields *fields);
void swguard_format_print(struct trace_seq *s, const void *entry,
			  const struct swguard_fields *fields);

#endif /* _SWGUARD_TRACE_FORMAT_H */
