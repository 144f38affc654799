/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint of the example's device. One of the kernel's own is hooked in the same way. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM example

#if !defined(_SWGUARD_EXAMPLE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SWGUARD_EXAMPLE_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(example_written,
	    TP_PROTO(size_t bytes, int err),
	    TP_ARGS(bytes, err),
	    TP_STRUCT__entry(__field(size_t, bytes)
			     __field(int, err)),
	    TP_fast_assign(__entry->bytes = bytes;
			   __entry->err = err;),
	    TP_printk("bytes=%zu err=%d", __entry->bytes, __entry->err)
);

#endif /* _SWGUARD_EXAMPLE_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE swguard_example_trace
#include <trace/define_trace.h>
