/* SPDX-License-Identifier: GPL-2.0 */
/* The includer defines TRACE_SYSTEM. */

#if !defined(_SWG_TWIN_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SWG_TWIN_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(swg_twin,
	    TP_PROTO(int n),
	    TP_ARGS(n),

	    TP_STRUCT__entry(__field(int, n)),

	    TP_fast_assign(__entry->n = n;),

	    TP_printk("n=%d", __entry->n)
);

#endif /* _SWG_TWIN_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE twin_trace
#include <trace/define_trace.h>
