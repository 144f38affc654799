/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_TRACE_FORMAT_H
#define _SWGUARD_TRACE_FORMAT_H

#include <linux/trace_events.h>

#include "fields/fields.h"

/* Enough for the print_fmt of an event with this many fields, each with the longest name. */
#define SWGUARD_FORMAT_SIZE(nr_fields)	(256 + (nr_fields) * (2 * SWGUARD_FIELD_NAME_MAX + 128))

int swguard_format_define(struct trace_event_call *call, const struct swguard_fields *fields);
void swguard_format_describe(char *print_fmt, const struct swguard_fields *fields);
void swguard_format_print(struct trace_seq *s, const void *entry,
			  const struct swguard_fields *fields);

#endif /* _SWGUARD_TRACE_FORMAT_H */
