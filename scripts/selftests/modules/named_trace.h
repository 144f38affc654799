/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM swg

#if !defined(_SWG_NAMED_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SWG_NAMED_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(swg_many,
	    TP_PROTO(struct swg_things *things, s8 tiny, u16 port, int word, u32 uword, long wide,
		     int seventh, const char *eighth, long ninth),
	    TP_ARGS(things, tiny, port, word, uword, wide, seventh, eighth, ninth),

	    TP_STRUCT__entry(__field(int, word)),

	    TP_fast_assign(__entry->word = word;),

	    TP_printk("word=%d", __entry->word)
);

#endif /* _SWG_NAMED_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE named_trace
#include <trace/define_trace.h>
