// SPDX-License-Identifier: GPL-2.0
/* Firing swguard:NAME_hit into perf and BPF. */

#include "trace/fire.h"
#include "trace/perf_users.h"

/* The buffers of perf_trace_buf_alloc() exist while perf has any trace event enabled, as now. */
void __hit_path swguard_probe_event_to_perf(struct swguard_hit *hit, struct hlist_head *events,
					    size_t size)
{
	struct trace_event_call *call = &hit->probe->event->call;
	struct swguard_perf_users users __uninitialized;
	/* perf writes a u32 before the entry, and needs the two together to be a multiple of 8. */
	size_t padded = size + sizeof(u32);
	struct pt_regs own __uninitialized;
	void *entry;
	int rctx;

	users.events = events;
	users.has_bpf = rcu_access_pointer(call->prog_array);
	users.has_callback = false;
	if (!swguard_perf_users_begin(&users, hit, &own))
		return;
	entry = perf_trace_buf_alloc(padded, NULL, &rctx);
	if (likely(entry)) {
		/* perf fills in the members of struct trace_entry, but not its padding. */
		memset(entry, 0, sizeof(struct trace_entry));
		swguard_entry_write(entry, size, hit);
		if (unlikely(users.quiet))
			events = swguard_perf_users_deliver(&users, call->event.type, entry, padded,
							    rctx);
		if (unlikely(users.has_bpf))
			perf_trace_run_bpf_submit(entry, padded, rctx, call, 1, users.regs, events,
						  NULL);
		else
			perf_tp_event(call->event.type, 1, entry, padded, users.regs, events, rctx,
				      NULL);
	} else {
		swguard_probe_count(hit->probe, SWGUARD_UNSAMPLED);
	}
	swguard_perf_users_end(&users, hit);
}
