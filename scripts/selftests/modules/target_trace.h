/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM swg

#if !defined(_SWG_TARGET_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SWG_TARGET_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(swg_tick,
	    TP_PROTO(long flags, long serial, long size, long offset),
	    TP_ARGS(flags, serial, size, offset),

	    TP_STRUCT__entry(__field(long, serial)),

	    TP_fast_assign(__entry->serial = serial;),

	    TP_printk("serial=%ld", __entry->serial)
);

TRACE_EVENT(swg_show,
	    TP_PROTO(const void *facts, long two, long three, long four),
	    TP_ARGS(facts, two, three, four),

	    TP_STRUCT__entry(__field(long, two)),

	    TP_fast_assign(__entry->two = two;),

	    TP_printk("two=%ld", __entry->two)
);

#endif /* _SWG_TARGET_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE target_trace
#include <trace/define_trace.h>
