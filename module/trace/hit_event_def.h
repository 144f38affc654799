/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The definition of the trace event swguard:swguard_hit. It has the facts of a struct
 * swguard_record, as fields that tracefs, trace-cmd and perf can print.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM swguard

#if !defined(_SWGUARD_TRACE_HIT_EVENT_DEF_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SWGUARD_TRACE_HIT_EVENT_DEF_H

#include <linux/string.h>
#include <linux/tracepoint.h>
#include <swguard/record.h>

#include "compat/trace_events.h"
#include "fields/entry.h"

#ifndef _SWGUARD_TRACE_HIT_EVENT_HELPERS
#define _SWGUARD_TRACE_HIT_EVENT_HELPERS

struct swguard_perf_users;

static __always_inline int swguard_hit_event_nr_args(const struct swguard_record *record)
{
	switch (record->kind) {
	case SWGUARD_KIND_SYSCALL:
	case SWGUARD_KIND_KPROBE:
	case SWGUARD_KIND_FUNCTION:
	case SWGUARD_KIND_REENTRY:
		return record->size ? SWGUARD_RECORD_ARGS : 0;
	default:
		return 0;
	}
}

/*
 * Whether the event's data is the hit's fields, because the probe can have no event of its own. The
 * data of a typed probe has the fields already.
 */
static __always_inline bool swguard_hit_event_packs(const struct swguard_hit *hit)
{
	return !SWGUARD_CAN_ADD_EVENTS && hit->fields && hit->fields->nr_fields &&
	       !swguard_probe_is_created(hit->probe);
}

static __always_inline int swguard_hit_event_data_size(const struct swguard_hit *hit)
{
	if (swguard_hit_event_packs(hit))
		return swguard_entry_pack(NULL, hit);
	return hit->record->kind == SWGUARD_KIND_CREATED ? hit->record->size : 0;
}

static __always_inline void swguard_hit_event_write_data(u8 *data, size_t size,
							 const struct swguard_hit *hit)
{
	if (swguard_hit_event_packs(hit))
		swguard_entry_pack(data, hit);
	else if (size)
		memcpy(data, hit->record->data, size);
}

/* The name comes last. It is padded to a multiple of 8 bytes, so that no stale byte follows it. */
static __always_inline int swguard_hit_event_name_size(const char *name,
						       const struct swguard_hit *hit)
{
	int before = swguard_hit_event_data_size(hit);

	return ALIGN(before + strlen(name) + 1, sizeof(u64)) - before;
}

static __always_inline s64 swguard_hit_event_nr(const struct swguard_record *record)
{
	if (record->kind == SWGUARD_KIND_SYSCALL)
		return record->syscall.nr;
	return record->kind == SWGUARD_KIND_SYSRET ? record->sysret.nr : -1;
}

static __always_inline s64 swguard_hit_event_ret(const struct swguard_record *record)
{
	if (record->kind == SWGUARD_KIND_KRETPROBE)
		return (long)record->retval;
	return record->kind == SWGUARD_KIND_SYSRET ? record->sysret.ret : 0;
}

/* The registers from which ftrace's option "stacktrace" can unwind, or NULL. */
static __always_inline struct pt_regs *swguard_hit_event_regs(const struct swguard_hit *hit)
{
	return hit->probe->kind->has_registers ? swguard_hit_regs(hit) : NULL;
}

#endif

/* A raw tracepoint's program may rely on the first two arguments. @users may be NULL. */
TRACE_EVENT_FN(swguard_hit,
	       TP_PROTO(const char *name, const struct swguard_record *record,
			const struct swguard_hit *hit, const struct swguard_perf_users *users),
	       TP_ARGS(name, record, hit, users),

	       TP_STRUCT__entry(__field(u32, probe)
				__field(u8, level)
				__field(u8, flags)
				__field(u8, nr_args)
				__field(unsigned long, addr)
				__field(s64, nr)
				__field(s64, ret)
				__field(u32, size)
				__dynamic_array(u64, args, swguard_hit_event_nr_args(record))
				__dynamic_array(u8, data, swguard_hit_event_data_size(hit))
				__dynamic_array(char, name,
						swguard_hit_event_name_size(name, hit))),

	       TP_fast_assign(/* The ring buffer is not cleared, and the fields leave holes. */
			      memset((void *)__entry + sizeof(__entry->ent), 0,
				     offsetof(typeof(*__entry), size) - sizeof(__entry->ent));
			      __entry->probe = record->probe;
			      __entry->level = record->level;
			      __entry->flags = record->flags;
			      __entry->nr_args = swguard_hit_event_nr_args(record);
			      __entry->addr = record->addr;
			      __entry->nr = swguard_hit_event_nr(record);
			      __entry->ret = swguard_hit_event_ret(record);
			      __entry->size = __get_dynamic_array_len(data);
			      /* The name's NUL and padding are within the last 8 bytes. */
			      memset(__get_str(name) + __get_dynamic_array_len(name) - 8, 0, 8);
			      memcpy(__get_dynamic_array(args),
				     record->kind == SWGUARD_KIND_SYSCALL ? record->syscall.args :
									    record->args,
				     __get_dynamic_array_len(args));
			      swguard_hit_event_write_data(__get_dynamic_array(data), __entry->size,
							   hit);
			      memcpy(__get_str(name), name, strlen(name));
			      swguard_event_buffer_set_regs(&SWGUARD_TRACEFS_BUFFER,
							    swguard_hit_event_regs(hit));
			      swguard_hit_event_to_perf(users, &SWGUARD_PERF_EVENTS,
							&SWGUARD_PERF_REGS, __entry,
							SWGUARD_PERF_SIZE, SWGUARD_PERF_RCTX);),

	       TP_printk("%s level=%s%s%s addr=%pS nr=%lld ret=%lld args=%s data=%s",
			 __get_str(name),
			 __print_symbolic(__entry->level, { 0, "task" }, { 1, "softirq" },
					  { 2, "hardirq" }, { 3, "nmi" }),
			 __entry->flags & SWGUARD_RECORD_CUT ? " cut" : "",
			 __entry->flags & SWGUARD_RECORD_COMPAT ? " compat" : "",
			 (void *)__entry->addr, __entry->nr, __entry->ret,
			 __print_array(__get_dynamic_array(args), __entry->nr_args, 8),
			 __print_hex_str(__get_dynamic_array(data), __entry->size)),

	       swguard_hit_event_enable, swguard_hit_event_disable
);

#endif /* _SWGUARD_TRACE_HIT_EVENT_DEF_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH trace
#define TRACE_INCLUDE_FILE hit_event_def
#include <trace/define_trace.h>
